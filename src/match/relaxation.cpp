#include "match/relaxation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "kernels/products.hpp"
#include "kernels/sinkhorn.hpp"
#include "match/ranges.hpp"

namespace graphmetry {
namespace {

using kernels::Range;
using kernels::Square;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// Scaling stops at this mean error of the column sums. Later calls go on where it stopped.
constexpr float kImbalance = 0.01F;
constexpr int kMostPasses = 20;

}  // namespace

Relaxation::Relaxation(const Problem& problem, Monitor& monitor)
    : problem_(problem),
      monitor_(monitor),
      scratch_(problem.size()),
      potentials_(scratch_.stride(), -kInfinity),
      scales_(scratch_.stride()),
      column_sums_(range_count(problem.size()) * scratch_.stride()) {}

void Relaxation::transpose(Square& matrix) {
  for_each_range(problem_.size(), monitor_,
                 [&](Range rows) { kernels::transpose_in_place(rows, matrix); });
}

void Relaxation::multiply(int view, const Square& dense, const kernels::SparseSquare& sparse,
                          const Square& right, const Square* base, Square& out) {
  for_each_range(problem_.size(), monitor_, [&](Range range) {
    if (sparse.row_starts.empty()) {
      kernels::transposed_product(dense, nullptr, right, base, range, out);
    } else {
      kernels::sparse_product(problem_.parity(view), sparse, right, nullptr, base, range, out);
    }
  });
}

void Relaxation::gradient(Square& plan, float kept, Square& out) {
  const int size = problem_.size();
  const Square* linear = problem_.linear();
  for_each_range(size, monitor_, [&](Range rows) {
    for (int u = rows.begin; u < rows.end; ++u) {
      float* row = out[u];
      for (int i = 0; i < size; ++i) row[i] = kept > 0 ? kept * row[i] : 0.0F;
      if (linear != nullptr) std::transform(row, row + size, (*linear)[u], row, std::plus());
    }
  });
  // Each view adds transpose(graph) * plan * target.
  transpose(plan);
  for (int f = 0; f < std::ssize(problem_.views()); ++f) {
    const kernels::View& view = problem_.views()[f];
    multiply(f, view.target, problem_.sparse_view(f).target, plan, nullptr, scratch_);
    transpose(scratch_);
    multiply(f, view.graph, problem_.sparse_view(f).graph, scratch_, &out, out);
  }
}

/// Lifts each column until it holds the largest entry of some row, so that none underflows.
void Relaxation::guess_potentials(const Square& scores, float beta) {
  const int size = problem_.size();
  std::vector<float> means(size);
  for (int u = 0; u < size; ++u) {
    for (int i = 0; i < size; ++i) means[i] += scores[u][i] > -kInfinity ? scores[u][i] : 0.0F;
  }
  for (int i = 0; i < size; ++i) means[i] /= static_cast<float>(problem_.role_mates(i).size());
  std::vector<float> gaps(size, kInfinity);
  for (int u = 0; u < size; ++u) {
    float top = -kInfinity;
    for (int i = 0; i < size; ++i) top = std::max(top, scores[u][i] - means[i]);
    for (int i = 0; i < size; ++i) gaps[i] = std::min(gaps[i], top - scores[u][i]);
    monitor_.poll(size);
  }
  for (int i = 0; i < size; ++i) potentials_[i] = beta * gaps[i];
}

void Relaxation::soften(const Square& scores, float beta, bool afresh, Square& plan) {
  const int size = problem_.size();
  const Index stride = scratch_.stride();
  if (afresh) {
    guess_potentials(scores, beta);
  } else {
    for (float& potential : potentials_) potential *= beta / last_beta_;
  }
  last_beta_ = beta;
  for_each_range(size, monitor_, [&](Range rows) {
    kernels::exponentiate_rows(scores, beta, potentials_.data(), rows, plan);
  });

  std::fill_n(scales_.begin(), size, 1.0F);
  for (int pass = 0; pass < kMostPasses; ++pass) {
    std::ranges::fill(column_sums_, 0.0F);
    for_each_range(size, monitor_, [&](Range rows) {
      kernels::add_normalised_rows(plan, scales_.data(), rows,
                                   &column_sums_[rows.begin / kRangeLength * stride]);
    });
    for (Index first = stride; first < std::ssize(column_sums_); first += stride) {
      for (int i = 0; i < size; ++i) column_sums_[i] += column_sums_[first + i];
    }
    float imbalance = 0;
    for (int i = 0; i < size; ++i) {
      imbalance += std::abs(scales_[i] * column_sums_[i] - 1);
      scales_[i] = 1 / std::clamp(column_sums_[i], 1e-9F, 1e9F);
    }
    if (imbalance < kImbalance * static_cast<float>(size)) break;
  }
  for_each_range(size, monitor_,
                 [&](Range rows) { kernels::scale_rows(scales_.data(), rows, plan); });
  for (int i = 0; i < size; ++i) potentials_[i] += std::log(scales_[i]);
}

Permutation Relaxation::harden(const Square& scores, bool afresh) {
  const int size = problem_.size();
  for (int u = 0; u < size; ++u) {
    std::transform(scores[u], scores[u] + size, scratch_[u], std::negate());
  }
  const Costs<float> costs{scratch_.data(), scratch_.stride(), size, size};
  if ((afresh && !solver_.reset_prices(costs)) || !solver_.solve(costs, monitor_)) {
    throw std::logic_error("the relaxation produced scores that allow no assignment");
  }
  return inverse(solver_.columns());
}

void Relaxation::forbid(Square& scores) const {
  const Square* linear = problem_.linear();
  for (int u = 0; linear != nullptr && u < problem_.size(); ++u) {
    for (int i = 0; i < problem_.size(); ++i) {
      scores[u][i] = (*linear)[u][i] > -kInfinity ? scores[u][i] : -kInfinity;
    }
  }
}

double interaction_spread(const Square& matrix, Monitor& monitor) {
  const int size = matrix.size();
  std::vector<double> column_sums(size);
  std::vector<float> column_counts(size);
  std::vector<float> row(size);
  double squares = 0;
  double entries = 0;
  for (int u = 0; u < size; ++u) {
    const float* values = matrix[u];
    const auto count = static_cast<float>(size - std::count(values, values + size, -kInfinity));
    for (int i = 0; i < size; ++i) row[i] = values[i] > -kInfinity ? values[i] : 0.0F;
    const float mean = std::reduce(row.begin(), row.end()) / count;
    for (int i = 0; i < size; ++i) {
      const float weight = values[i] > -kInfinity ? 1.0F : 0.0F;
      row[i] = weight * (row[i] - mean);
      column_sums[i] += row[i];
      column_counts[i] += weight;
    }
    squares += std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0F);
    entries += count;
    monitor.poll(size);
  }
  double rest = squares;
  for (int i = 0; i < size; ++i) rest -= column_sums[i] * column_sums[i] / column_counts[i];
  // What is left of a matrix of pure column effects is rounding.
  return std::sqrt(std::max(rest, 1e-6 * squares) / entries);
}

}  // namespace graphmetry
