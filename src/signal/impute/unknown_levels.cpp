#include "signal/impute/unknown_levels.hpp"

#include <cmath>

#include "signal/gaps.hpp"
#include "signal/random_signs.hpp"
#include "signal/solver/laplacian_solver.hpp"

namespace graphmetry {
namespace {

constexpr Index kSamples = 64;

struct Neighborhood {
  double weight = 0;
  Eigen::RowVectorXd mean;
};

/// Over the neighbours whose rows are not NaN.
Neighborhood around(const Graph& graph, int node, const ConstMatrixRef& values) {
  Neighborhood found{0, Eigen::RowVectorXd::Zero(values.cols())};
  graph.weights().for_row(node, [&](int other, double weight) {
    if (other == node || std::isnan(values(other, 0))) return;
    found.weight += weight;
    found.mean += weight / found.weight * (values.row(other) - found.mean);
  });
  return found;
}

}  // namespace

Levels infer_levels(const Graph& graph, const Vector& levels, std::uint64_t seed,
                    Monitor& monitor) {
  const int n = graph.n_nodes();
  const Matrix given = levels;
  const Solution filled = fit_known_values(graph, given, {Laplacian::combinatorial}, {}, monitor);
  LaplacianSystem equations{Laplacian::combinatorial, std::vector<bool>(n), {}};
  Matrix samples = random_currents(graph, kSamples, seed, monitor);
  double scale = 0;
  double predicted = 0;
  for (int node = 0; node < n; ++node) {
    equations.fixed[node] = !std::isnan(levels[node]) || std::isnan(filled.values(node, 0));
    if (equations.fixed[node]) samples.row(node).setZero();
    if (std::isnan(levels[node])) continue;
    const Neighborhood known = around(graph, node, given);
    scale += known.weight * std::pow(levels[node] - known.mean[0], 2);
    predicted += known.weight > 0 ? 1 : 0;
  }
  LaplacianSolver(graph, equations, kSamples, {.tol = 1e-3}, monitor).solve(samples);

  // However weak its edges, a node is taken to be like the known ones.
  const auto is_known = !levels.array().isNaN();
  const auto count = static_cast<double>(is_known.count());
  const double mean = is_known.select(levels, 0).sum() / count;
  const double most = 2 * is_known.select(levels.array() - mean, 0).square().sum() / (count - 1);
  Levels result{filled.values.col(0), Vector::Zero(n), filled.converged};
  for (int node = 0; node < n; ++node) {
    if (equations.fixed[node]) continue;
    const Neighborhood all = around(graph, node, samples);
    const double variance =
        scale / predicted * (1 / all.weight + all.mean.squaredNorm() / kSamples);
    result.variances[node] = variance < most ? variance : most;
  }
  return result;
}

}  // namespace graphmetry
