#include "signal/impute/calibration.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace graphmetry {
namespace {

constexpr double kCoverage = 0.9;
constexpr double kNormalQuantile = 1.6448536269514722;

/// A factor is drawn towards the common one as if by so many independent cases.
constexpr double kPriorCases = 15;
constexpr double kPriorOutages = 0.3;

/// Errors within one outage go together, so a deep case counts for less.
double independence(const GapField::Gap& gap) {
  constexpr double kWithoutReadings = 0.02;
  return gap.distance > 0 ? 1.0 / gap.distance / std::sqrt(gap.distance) : kWithoutReadings;
}

/// The standard deviation of the normal distribution whose interval covers as many of the scores.
double covering_deviation(std::vector<double> scores) {
  const auto rank =
      static_cast<Index>(std::ceil(kCoverage * static_cast<double>(scores.size() + 1)));
  const auto place = scores.begin() + std::min(rank, std::ssize(scores)) - 1;
  std::ranges::nth_element(scores, place);
  return *place / kNormalQuantile;
}

}  // namespace

int Calibration::kind_of(const GapField::Gap& gap) {
  // Distances of 1, 2 to 7, 8 to 31, 32 to 127, and more; then no readings at all.
  const int octaves = static_cast<int>(std::bit_width(static_cast<unsigned>(gap.distance)));
  const int depth = gap.distance > 0 ? std::min(kDepths - 2, octaves / 2) : kDepths - 1;
  return depth + (gap.alone ? kDepths : 0);
}

Calibration::Calibration(int n_nodes, std::vector<Case> cases) : by_node_(n_nodes, 1) {
  by_kind_.fill(std::nan(""));
  if (cases.empty()) return;
  fit_nodes(cases);
  std::vector<double> all;
  std::array<std::vector<double>, kKinds> scores;
  std::array<double, kKinds> counts{};
  for (const Case& one : cases) {
    all.push_back(one.score);
    scores[kind_of(one.gap)].push_back(one.score);
    counts[kind_of(one.gap)] += independence(one.gap);
  }
  // Each kind leans on the next shallower one.
  double prior = 0;
  for (int kind = 0; kind < kKinds; ++kind) {
    if (kind % kDepths == 0) prior = kind == 0 ? covering_deviation(all) : by_kind_[0];
    if (!scores[kind].empty()) {
      const double trust = counts[kind] / (counts[kind] + kPriorOutages);
      prior += trust * (covering_deviation(std::move(scores[kind])) - prior);
    }
    by_kind_[kind] = prior;
  }
}

// Each score is left divided by its node's factor without its own outage, as a real gap's will be.
void Calibration::fit_nodes(std::vector<Case>& cases) {
  double total = 0;
  double count = 0;
  std::vector<double> sums(by_node_.size());
  std::vector<double> counts(by_node_.size());
  for (const Case& one : cases) {
    const double weight = independence(one.gap);
    total += weight * one.score;
    count += weight;
    sums[one.gap.node] += weight * one.score;
    counts[one.gap.node] += weight;
  }
  if (total == 0) return;
  const auto factor = [&](double sum, double cases_counted) {
    return (sum * count / total + kPriorCases) / (cases_counted + kPriorCases);
  };
  for (std::size_t node = 0; node < by_node_.size(); ++node)
    by_node_[node] = factor(sums[node], counts[node]);
  const auto adjacent = [](const auto& a, const auto& b) {
    return a.gap.node == b.gap.node && a.gap.time + 1 == b.gap.time;
  };
  for (const auto run : cases | std::views::chunk_by(adjacent)) {
    double sum = sums[run.front().gap.node];
    double others = counts[run.front().gap.node];
    for (const auto& one : run) {
      sum -= independence(one.gap) * one.score;
      others -= independence(one.gap);
    }
    for (auto& one : run) one.score /= factor(sum, others);
  }
}

double Calibration::deviation(const GapField::Gap& gap, double variance) const {
  return std::sqrt(variance) * by_node_[gap.node] * by_kind_[kind_of(gap)];
}

}  // namespace graphmetry
