#include "signal/impute/affinities.hpp"

#include <algorithm>
#include <cmath>

#include "core/blocks.hpp"
#include "core/median.hpp"

namespace graphmetry {
namespace {

/// A variance is drawn towards the typical one as if by so many observations.
constexpr double kPriorCount = 8;

/// The most by which a variance may count as above or below the typical one. A stuck or duplicated
/// sensor would otherwise take all the weight.
constexpr double kMostRatio = 10;

struct Spread {
  double squares = 0;  // About the mean.
  double count = 0;    // Degrees of freedom.
};

template <class Value>
Spread spread_of(Index size, const Value& value_at) {
  double sum = 0;
  double squares = 0;
  double count = 0;
  for (Index t = 0; t < size; ++t) {
    const double value = value_at(t);
    const bool known = !std::isnan(value);
    sum += known ? value : 0;
    squares += known ? value * value : 0;
    count += known ? 1 : 0;
  }
  return count > 1 ? Spread{std::max(squares - sum * sum / count, 0.0), count - 1} : Spread{};
}

/// The median variance over each one's own.
Eigen::ArrayXd precisions(const std::vector<Spread>& spreads) {
  std::vector<double> variances;
  for (const Spread& spread : spreads) {
    if (spread.squares > 0) variances.push_back(spread.squares / spread.count);
  }
  Eigen::ArrayXd result = Eigen::ArrayXd::Ones(std::ssize(spreads));
  if (variances.empty()) return result;
  const double typical = median(std::move(variances));
  for (Index k = 0; k < result.size(); ++k) {
    result[k] = (spreads[k].count + kPriorCount) / (spreads[k].squares / typical + kPriorCount);
  }
  return result.max(1 / kMostRatio).min(kMostRatio);
}

}  // namespace

Affinities::Affinities(const Graph& graph, const Matrix& readings, Monitor& monitor) {
  const SparseMatrix& weights = graph.weights();
  const Index times = readings.cols();
  std::vector<Spread> steps(graph.n_nodes());
  std::vector<Spread> values(weights.entries());
  std::vector<Spread> changes(weights.entries());
  Eigen::ArrayXd given(weights.entries());
  const auto measure = [&](int node) {
    const double* own = &readings(node, 0);
    steps[node] = spread_of(times - 1, [&](Index t) { return own[t + 1] - own[t]; });
    for (int e = weights.starts[node]; e < weights.starts[node + 1]; ++e) {
      const double* other = &readings(weights.columns[e], 0);
      given[e] = weights.columns[e] == node ? 0 : weights.values[e];
      values[e] = spread_of(times, [&](Index t) { return own[t] - other[t]; });
      changes[e] = spread_of(
          times - 1, [&](Index t) { return (own[t + 1] - own[t]) - (other[t + 1] - other[t]); });
    }
  };
  parallel_rows(graph.n_nodes(), monitor, measure,
                rows_per_block(graph.n_nodes(), weights.entries() * times));
  steadiness = precisions(steps);
  // The square, since neighbours also share what they tell: the best of them should dominate.
  const auto correct = [&](const std::vector<Spread>& spreads) -> Vector {
    const Eigen::ArrayXd corrected = given * precisions(spreads).square();
    const double degree = (corrected / graph.n_nodes()).sum();
    return corrected / (degree > 0 ? degree : 1);
  };
  of_values = correct(values);
  of_changes = correct(changes);
}

}  // namespace graphmetry
