#include "graphmetry/signal/spread_labels.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "signal/gaps.hpp"
#include "signal/null_space.hpp"
#include "signal/solver/laplacian_solver.hpp"

namespace graphmetry {

SpreadLabelsResult spread_labels(const Graph& graph, std::span<const int> labels,
                                 const SpreadLabelsOptions& options, const Progress& progress) {
  graph.require_positive("spreading labels");
  const int n = graph.n_nodes();
  require(std::ssize(labels) == n, "the graph has ", n, " nodes, but there are ", labels.size(),
          " labels");
  require(options.alpha > 0 && options.alpha < 1, "alpha must lie between 0 and 1; got ",
          options.alpha);
  const auto [lowest, highest] = std::ranges::minmax(labels);
  require(highest >= 0, "no node has a label");
  require(lowest >= -1 && highest < n, "labels must be -1, or classes from 0 to below the ", n,
          " nodes; got ", lowest < -1 ? lowest : highest);
  Monitor monitor(progress);
  monitor.begin("spreading labels", 0);

  // I - alpha S is alpha times the normalised Laplacian plus 1 - alpha.
  Matrix scores = Matrix::Zero(n, highest + 1);
  for (int node = 0; node < n; ++node) {
    if (labels[node] >= 0) scores(node, labels[node]) = 1;
  }
  const LaplacianSystem equations{
      Laplacian::normalized, {}, Vector::Constant(n, 1 / options.alpha - 1)};
  const bool converged =
      LaplacianSolver(graph, equations, scores.cols(), options, monitor).solve(scores);

  scores = scores.cwiseMax(0);
  const Vector totals = scores.rowwise().sum();
  // Below this, the solver's error could decide between classes.
  const double noise = std::min(1e3 * options.tol, 1e-3) * totals.maxCoeff();
  for (int node = 0; node < n; ++node) {
    scores.row(node) /= totals[node] > noise || labels[node] >= 0 ? totals[node] : std::nan("");
  }
  Solution shares{std::move(scores)};
  if (shares.values.hasNaN()) {
    shares = fit_known_values(graph, shares.values, {Laplacian::combinatorial}, options, monitor);
  }

  SpreadLabelsResult result{
      {labels.begin(), labels.end()}, std::move(shares.values), converged && shares.converged};
  for (int node = 0; node < n; ++node) {
    auto row = result.probabilities.row(node);
    if (std::isnan(row[0])) continue;
    row = row.cwiseMax(0) / row.cwiseMax(0).sum();
    if (labels[node] < 0) row.maxCoeff(&result.labels[node]);
  }
  return result;
}

}  // namespace graphmetry
