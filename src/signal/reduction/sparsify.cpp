#include "graphmetry/signal/sparsify.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "signal/random_signs.hpp"
#include "signal/solver/laplacian_solver.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

/// Enough for a resistance to within a quarter. Sampling only needs its order of magnitude.
constexpr Index kProbes = 32;
constexpr double kProbeTolerance = 1e-3;

/// Weight times resistance. Under random currents, the mean squared voltage across an edge is its
/// resistance.
Eigen::ArrayXd leverages(const Graph& graph, const SparseEntries& edges, std::uint64_t seed,
                         Monitor& monitor) {
  Matrix potentials = random_currents(graph, kProbes, seed, monitor);
  const LaplacianSystem equations{Laplacian::combinatorial, anchors(graph), {}};
  for (int node = 0; node < graph.n_nodes(); ++node) {
    if (equations.fixed[node]) potentials.row(node).setZero();
  }
  LaplacianSolver(graph, equations, kProbes, {.tol = kProbeTolerance}, monitor).solve(potentials);
  Eigen::ArrayXd result(edges.rows.size());
  parallel_rows(result.size(), monitor, [&](int e) {
    const int a = edges.rows[e];
    const int b = edges.columns[e];
    const double resistance = (potentials.row(a) - potentials.row(b)).squaredNorm() / kProbes;
    const double least = 1 / std::min(graph.degrees()[a], graph.degrees()[b]);
    result[e] = std::clamp(edges.values[e] * std::max(resistance, least),
                           std::numeric_limits<double>::min(), 1.0);
  });
  return result;
}

/// The factor at which the probabilities, each capped at 1, add up to `total`.
double oversampling_for(const Eigen::ArrayXd& leverages, double total) {
  constexpr int kRounds = 30;
  double factor = total / leverages.sum();
  for (int round = 0; round < kRounds; ++round) factor *= total / (leverages * factor).min(1).sum();
  return factor;
}

/// Pivotal sampling (Deville and Tille): successive edges compete for their joint probability. The
/// edges of a node are successive, so their number hardly varies.
std::vector<bool> draw(const Eigen::ArrayXd& probabilities, Random random) {
  std::vector<bool> drawn(probabilities.size());
  Index holder = 0;
  double held = 0;
  for (Index e = 0; e < probabilities.size(); ++e) {
    const double p = probabilities[e];
    if (p >= 1) {
      drawn[e] = true;
    } else if (held + p < 1) {
      held += p;
      if (random.uniform() * held < p) holder = e;
    } else {
      const bool holder_wins = random.uniform() * (2 - held - p) < 1 - p;
      drawn[holder_wins ? std::exchange(holder, e) : e] = true;
      held += p - 1;
    }
  }
  if (random.uniform() < held) drawn[holder] = true;
  return drawn;
}

}  // namespace

void SparsifyOptions::check() const {
  require(epsilon >= 1e-3 && epsilon < 1, "epsilon must be at least 0.001 and below 1; got ",
          epsilon);
  require(n_edges.value_or(1) > 0, "n_edges must be positive; got ", n_edges.value_or(1));
}

Graph sparsify(const Graph& graph, const SparsifyOptions& options, const Progress& progress) {
  graph.require_positive("sparsifying");
  options.check();
  if (graph.weights().entries() == 0 || graph.n_edges() <= options.n_edges.value_or(0))
    return graph;
  Monitor monitor(progress);
  monitor.begin("sparsifying", 0);
  Random random(options.random_state);
  const SparseEntries edges = graph.edges();
  const Index count = std::ssize(edges.rows);
  const Eigen::ArrayXd importance = leverages(graph, edges, random.next(), monitor);
  const double factor =
      options.n_edges ? oversampling_for(importance, static_cast<double>(*options.n_edges))
                      : 2 * std::log(2.0 * graph.n_nodes()) / (options.epsilon * options.epsilon);
  Eigen::ArrayXd probabilities = (importance * factor).min(1);
  for (Index e = 0; e < count; ++e) {
    if (edges.rows[e] == edges.columns[e]) probabilities[e] = 1;
  }
  const std::vector<bool> drawn = draw(probabilities, random);

  SparseEntries kept;
  DisjointSets pieces(graph.n_nodes());
  for (Index e = 0; e < count; ++e) {
    if (!drawn[e]) continue;
    kept.add(edges.rows[e], edges.columns[e], edges.values[e] / probabilities[e]);
    pieces.join(edges.rows[e], edges.columns[e]);
  }
  // Where chance has cut a component, the most important edges across the cuts come back.
  std::vector<Index> across;
  for (Index e = 0; e < count; ++e) {
    if (pieces.find(edges.rows[e]) != pieces.find(edges.columns[e])) across.push_back(e);
  }
  std::ranges::stable_sort(across, {}, [&](Index e) { return -importance[e]; });
  for (const Index e : across) {
    if (pieces.join(edges.rows[e], edges.columns[e])) {
      kept.add(edges.rows[e], edges.columns[e], edges.values[e] / importance[e]);
    }
  }
  return Graph::from_edges(graph.n_nodes(), kept.view(), {}, graph.options(), progress);
}

}  // namespace graphmetry
