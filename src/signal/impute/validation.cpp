#include "signal/impute/validation.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/log_search.hpp"
#include "signal/impute/holdout.hpp"

namespace graphmetry {
namespace {

/// Where the search begins, and what is used if no reading can be hidden.
constexpr Couplings kTypical{1, 3};
constexpr double kLeastCoupling = 1e-3;
constexpr double kMostCoupling = 1e3;

constexpr double kTolerance = 1e-3;

// Readings are hidden afresh until there are enough outages to learn from, or it would take too
// long.
constexpr Index kEnoughOutages = 3000;
constexpr Index kMostFolds = 8;
constexpr Index kMostFoldEntries = 1'000'000;

/// A stretch of a table stands for the whole only if it has at least so many times.
constexpr Index kShortestStretch = 256;

/// What became of one hidden reading.
struct Trial {
  GapField::Gap gap;
  double error;
  double variance;
  Eigen::Vector4d bends;
};

/// By weighted least squares, with a slight ridge since the bends go together.
Eigen::Vector4d fit_correction(const std::vector<Trial>& trials) {
  constexpr double kRidge = 0.01;
  constexpr Index kFewestTrials = 300;
  // A bend is a difference of neighbouring values, so more than this would leave their range.
  constexpr double kMostFactor = 0.5;
  if (std::ranges::count(trials, 1, [](const Trial& trial) { return trial.gap.distance; }) <
      kFewestTrials) {
    return Eigen::Vector4d::Zero();
  }
  Eigen::Matrix4d gram = Eigen::Matrix4d::Zero();
  Eigen::Vector4d moments = Eigen::Vector4d::Zero();
  for (const Trial& trial : trials) {
    gram += trial.bends * trial.bends.transpose() / trial.variance;
    moments -= trial.bends * trial.error / trial.variance;
  }
  gram.diagonal().array() += kRidge * gram.trace() / 4;
  return gram.ldlt().solve(moments).cwiseMin(kMostFactor).cwiseMax(-kMostFactor);
}

/// The model of a table in which some readings are hidden.
class Fold {
 public:
  Fold(const Graph& graph, const ConstMatrixRef& truth, Matrix readings, Monitor& monitor)
      : truth_(truth), field_(graph, std::move(readings), monitor) {}

  double squared_error(const Couplings& couplings) {
    field_.fit(couplings, kTolerance);
    double sum = 0;
    for_each_error([&](Index /*gap*/, double error) { sum += error * error; });
    return sum;
  }

  /// Under the last couplings.
  [[nodiscard]] std::vector<Trial> trials(std::uint64_t seed) const {
    const Vector variances = field_.variances(seed);
    std::vector<Trial> found;
    for_each_error([&](Index gap, double error) {
      found.push_back({field_.gaps()[gap], error, variances[gap], field_.bends(gap)});
    });
    return found;
  }

 private:
  /// A node with all its readings hidden is judged without its level, which has a model of its own.
  template <class Visit>
  void for_each_error(const Visit& visit) const {
    const std::vector<GapField::Gap>& gaps = field_.gaps();
    const auto error = [&](Index k) { return field_.mean(k) - truth_(gaps[k].node, gaps[k].time); };
    double level = 0;
    for (Index k = 0; k < std::ssize(gaps); ++k) {
      if (gaps[k].distance == 0 && gaps[k].time == 0) {
        const Eigen::ArrayXd errors =
            Eigen::ArrayXd::NullaryExpr(truth_.cols(), [&](Index t) { return error(k + t); });
        level =
            errors.isNaN().select(0, errors).sum() / static_cast<double>((!errors.isNaN()).count());
      }
      if (!std::isnan(error(k))) visit(k, error(k) - (gaps[k].distance == 0 ? level : 0));
    }
  }

  ConstMatrixRef truth_;
  GapField field_;
};

using Folds = std::vector<std::optional<Fold>>;

double squared_error(Folds& folds, const Couplings& couplings, Monitor& monitor) {
  Vector sums(folds.size());
  parallel_for(sums.size(), monitor,
               [&](Index f) { sums[f] = folds[f]->squared_error(couplings); });
  return sums.sum();
}

Couplings choose_couplings(Folds& folds, const ImputeOptions& options, Monitor& monitor) {
  Couplings best{options.value_coupling.value_or(kTypical.value),
                 options.change_coupling.value_or(kTypical.change)};
  if (options.value_coupling && options.change_coupling) return best;
  // Searches along the line on which the logarithms of the couplings move at these rates.
  const auto search = [&](double value_rate, double change_rate, double factor) {
    const auto moved = [&](double ratio) -> Couplings {
      const auto move = [&](const std::optional<double>& given, double from, double rate) {
        return given.value_or(
            std::clamp(from * std::pow(ratio, rate), kLeastCoupling, kMostCoupling));
      };
      return {move(options.value_coupling, best.value, value_rate),
              move(options.change_coupling, best.change, change_rate)};
    };
    const double ratio = minimize_on_log_scale(
        [&](double trial) { return squared_error(folds, moved(trial), monitor); },
        {1, factor, kLeastCoupling, kMostCoupling});
    best = moved(ratio);
    return std::abs(std::log(ratio) / std::log(factor));
  };
  search(1, 1, 3);
  if (search(0.5, -0.5, 4) > 1) search(1, 1, 2);
  return best;
}

}  // namespace

Validation validate(const Graph& graph, const Matrix& readings, const ImputeOptions& options,
                    Monitor& monitor) {
  monitor.begin("choosing the smoothing", 0);
  std::vector<Holdout> holdouts;
  const Index most_folds = std::clamp<Index>(kMostFoldEntries / readings.size(), 1, kMostFolds);
  Index outages = 0;
  while (outages < kEnoughOutages && std::ssize(holdouts) < most_folds) {
    holdouts.push_back(
        hide_like_gaps(readings, Random(options.random_state).stream(holdouts.size())));
    outages += holdouts.back().outages;
  }
  const Index count = std::ssize(holdouts);
  Folds folds(count);
  parallel_for(count, monitor,
               [&](Index f) { folds[f].emplace(graph, readings, holdouts[f].readings, monitor); });

  // Two numbers can be chosen on a stretch of a long table, if its outages are short against that.
  const Index times = readings.cols();
  const Index length =
      std::max({kShortestStretch, times * kEnoughOutages / (outages + 1), 8 * holdouts[0].longest});
  Folds stretch;
  if (count == 1 && 2 * length <= times) {
    const Index first = (times - length) / 2;
    stretch = Folds(1);
    stretch[0].emplace(graph, readings.middleCols(first, length),
                       holdouts[0].readings.middleCols(first, length), monitor);
  }
  const Couplings best = choose_couplings(stretch.empty() ? folds : stretch, options, monitor);

  monitor.begin("calibrating the error bars", 0);
  std::vector<std::vector<Trial>> parts(count);
  parallel_for(count, monitor, [&](Index f) {
    folds[f]->squared_error(best);
    parts[f] = folds[f]->trials(hash_of(options.random_state, f));
  });
  std::vector<Trial> trials;
  for (const auto& part : parts) trials.append_range(part);
  const Eigen::Vector4d correction = fit_correction(trials);
  std::vector<Calibration::Case> cases;
  double squares = 0;
  for (const Trial& trial : trials) {
    const double error = trial.error + correction.dot(trial.bends);
    squares += error * error;
    cases.push_back({trial.gap, std::abs(error) / std::sqrt(trial.variance)});
  }
  const double rmse = std::sqrt(squares / static_cast<double>(cases.size()));
  return {best, correction, {graph.n_nodes(), std::move(cases)}, rmse};
}

}  // namespace graphmetry
