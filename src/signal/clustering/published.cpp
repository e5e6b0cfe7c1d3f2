#include <algorithm>
#include <cmath>

#include "core/kmeans.hpp"
#include "graphmetry/signal/sampling.hpp"
#include "signal/clustering/embedding.hpp"
#include "signal/random_signs.hpp"
#include "signal/solver/conjugate_gradients.hpp"
#include "signal/spectrum/chebyshev_series.hpp"

namespace graphmetry {
namespace {

constexpr int kOrder = 50;
constexpr double kGamma = 1e-3;
constexpr IterationLimits kLimits{1e-6, 100};

Matrix low_pass(double cut_off) {
  return series_of_order(filters::band(0, cut_off), 2, kOrder, true);
}

/// By bisection on the energy of filtered random signals, which one set of moments gives.
double cut_off_for(const Recurrence& recurrence, int k, std::uint64_t seed) {
  const Index n = recurrence.matrix.size();
  const auto probes = static_cast<Index>(std::ceil(2 * std::log(static_cast<double>(n))));
  const Vector moments =
      recurrence.moments(random_signs<double>(n, 0, probes, seed, recurrence.monitor), kOrder) /
      probes;
  // T_i T_j = (T_(i+j) + T_|i-j|) / 2.
  const Matrix products = Matrix::NullaryExpr(kOrder + 1, kOrder + 1, [&](Index i, Index j) {
    return (moments[i + j] + moments[std::abs(i - j)]) / 2;
  });
  double low = 0;
  double high = 2;
  for (int step = 0; step < 16; ++step) {
    const Matrix series = low_pass((low + high) / 2);
    ((series * products).cwiseProduct(series).sum() < k ? low : high) = (low + high) / 2;
  }
  return high;
}

}  // namespace

std::vector<int> cluster_as_published(const SparseOperator& laplacian,
                                      const ClusteringOptions& options, Monitor& monitor) {
  const Index n = laplacian.size();
  const int k = options.n_clusters;
  const Recurrence recurrence{laplacian, 2, monitor};
  const Matrix series = low_pass(cut_off_for(recurrence, k, options.random_state));
  const Index count = std::min(n, static_cast<Index>(std::ceil(2 * k * std::log(k))));
  const auto signals = options.n_components.value_or(
      static_cast<int>(std::ceil(4 * std::log(static_cast<double>(count)))));
  FloatMatrix features = recurrence.analyze<float>(
      series, random_signs<float>(n, 64, signals, options.random_state, monitor));
  normalize_rows(features, monitor);
  const std::vector<int> nodes = sample_nodes(Vector::Ones(n), count, false, options.random_state);
  const FloatMatrix sample = features(nodes, Eigen::indexing::all);
  const std::vector<int> known =
      nearest_rows(sample, kmeans(sample, k, options.n_init, Random(options.random_state), monitor),
                   monitor)
          .labels;

  // Each cluster's indicator solves (M'M + gamma (I - low_pass)) x = M' c.
  Vector diagonal = Vector::Constant(n, kGamma);
  diagonal(nodes).array() += 1;
  const PanelSystem system{[&](const Panel& x, Panel& product) {
                             product.matrix() =
                                 diagonal.asDiagonal() * x.matrix() -
                                 kGamma * recurrence.analyze<double>(series, x.matrix());
                           },
                           [&](Panel& r) { r.matrix().array().colwise() /= diagonal.array(); }};
  std::vector<int> labels(n);
  Vector best = Vector::Constant(n, -1);
  ConjugateGradients iteration;
  Panel indicators;
  Panel decoded;
  for (Index panel = 0; panel < count_blocks(k, kernels::kPanelLanes); ++panel) {
    const PanelColumns columns(panel, k, kernels::kPanelLanes);
    indicators.resize(n, columns.width);
    indicators.matrix().setZero();
    for (Index s = 0; s < count; ++s) {
      if (known[s] / kernels::kPanelLanes == panel)
        indicators[nodes[s]][known[s] - columns.first] = 1;
    }
    iteration.solve(system, indicators, decoded, ConjugateGradients::Start::zero, kLimits, monitor);
    const Eigen::RowVectorXd norms = decoded.matrix().colwise().norm();
    for (Index node = 0; node < n; ++node) {
      for (Index c = 0; c < columns.count; ++c) {
        if (!(decoded[node][c] / norms[c] > best[node])) continue;
        best[node] = decoded[node][c] / norms[c];
        labels[node] = static_cast<int>(columns.first + c);
      }
    }
  }
  return labels;
}

}  // namespace graphmetry
