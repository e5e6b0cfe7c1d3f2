#include "graphmetry/signal/effective_resistance.hpp"

#include <algorithm>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "signal/checks.hpp"
#include "signal/solver/laplacian_solver.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A resistance that is a smaller share than this of the terms of its sum has lost too many digits.
constexpr double kCancelled = 1e-4;

struct Pair {
  int source;
  int target;
  double* resistance;
};

/// With G the potentials under unit currents to a reference node, R_st = G_ss + G_tt - 2 G_st.
class Circuit {
 public:
  Circuit(const Graph& graph, Index currents, const SolveOptions& options, Monitor& monitor)
      : n_(graph.n_nodes()),
        monitor_(monitor),
        anchors_(anchors(graph)),
        solver_(graph, {Laplacian::combinatorial, anchors_, {}}, currents, options, monitor) {}

  /// Drives a current from each node to its reference, unless it is its own. Calls
  /// `take(node, potential)`, where `potential(other)` is relative to that reference.
  template <class Take>
  void drive(const std::vector<int>& references, const Take& take) {
    std::vector<int> sources = identity_permutation(n_);
    std::erase_if(sources, [&](int node) { return references[node] == node; });
    const Index batch = signals_per_batch(n_);
    monitor_.begin("solving for resistances", std::ssize(sources));
    for (Index first = 0; first < std::ssize(sources); first += batch) {
      Matrix potentials = Matrix::Zero(n_, std::min(batch, std::ssize(sources) - first));
      for (Index c = 0; c < potentials.cols(); ++c) {
        const int source = sources[first + c];
        if (!anchors_[source]) potentials(source, c) = 1;
        if (!anchors_[references[source]]) potentials(references[source], c) = -1;
      }
      converged_ &= solver_.solve(potentials);
      parallel_for(potentials.cols(), monitor_, [&](Index c) {
        const int source = sources[first + c];
        const double zero = potentials(references[source], c);
        take(source, [&](int other) { return potentials(other, c) - zero; });
      });
      monitor_.advance(potentials.cols());
    }
  }

  /// For pairs of distinct nodes within components. Those that share nodes share a reference, and
  /// those that lie too far from it get a nearer one in the next round.
  void measure(std::vector<Pair> pairs) {
    while (!pairs.empty()) {
      DisjointSets sets(n_);
      for (const Pair& pair : pairs) sets.join(pair.source, pair.target);
      std::vector<int> references(n_);
      for (int node = 0; node < n_; ++node) references[node] = sets.find(node);
      std::ranges::sort(pairs, {}, &Pair::source);
      std::vector<double> own(n_);
      for (const Pair& pair : pairs) *pair.resistance = 0;
      drive(references, [&](int node, const auto& potential) {
        own[node] = potential(node);
        auto pair = std::ranges::lower_bound(pairs, node, {}, &Pair::source);
        for (; pair != pairs.end() && pair->source == node; ++pair) {
          *pair->resistance = potential(pair->target);
        }
      });
      std::erase_if(pairs, [&](const Pair& pair) {
        const bool at_reference = references[pair.source] == std::min(pair.source, pair.target);
        return complete(*pair.resistance, own[pair.source] + own[pair.target]) || at_reference;
      });
    }
  }

  /// Turns G_st into R_st, and tells whether that is accurate.
  static bool complete(double& value, double own_terms) {
    value = own_terms - 2 * value;
    return value >= kCancelled * own_terms;
  }

  [[nodiscard]] bool converged() const { return converged_; }

 private:
  int n_;
  Monitor& monitor_;
  std::vector<bool> anchors_;
  LaplacianSolver solver_;
  bool converged_ = true;
};

}  // namespace

Solution effective_resistance(const Graph& graph, std::span<const int> sources,
                              std::span<const int> targets, const SolveOptions& options,
                              const Progress& progress) {
  graph.require_positive("effective resistance");
  require(sources.size() == targets.size(), "there are ", sources.size(), " sources but ",
          targets.size(), " targets");
  check_nodes(graph, sources, "a pair");
  check_nodes(graph, targets, "a pair");
  const std::vector<int>& component = graph.components().labels;
  Matrix resistances(sources.size(), 1);
  std::vector<Pair> pairs;
  for (Index k = 0; k < resistances.rows(); ++k) {
    const bool joined = component[sources[k]] == component[targets[k]];
    resistances(k, 0) = joined ? 0 : kInfinity;
    if (joined && sources[k] != targets[k])
      pairs.push_back({sources[k], targets[k], &resistances(k, 0)});
  }
  Monitor monitor(progress);
  Circuit circuit(graph, std::min<Index>(std::ssize(pairs), graph.n_nodes()), options, monitor);
  circuit.measure(std::move(pairs));
  return {std::move(resistances), circuit.converged()};
}

Solution effective_resistance(const Graph& graph, const SolveOptions& options,
                              const Progress& progress) {
  graph.require_positive("effective resistance");
  const int n = graph.n_nodes();
  require(n <= kMaxDenseNodes, "the resistances between all of ", n,
          " nodes are too many; the limit is ", kMaxDenseNodes, " nodes, so name the pairs");
  const std::vector<int>& component = graph.components().labels;
  std::vector<int> firsts;
  std::vector<int> references(n);
  for (int node = 0; node < n; ++node) {
    if (component[node] == std::ssize(firsts)) firsts.push_back(node);
    references[node] = firsts[component[node]];
  }
  Monitor monitor(progress);
  Circuit circuit(graph, n, options, monitor);
  Matrix resistances = large_matrix(n, n);
  resistances.setZero();
  circuit.drive(references, [&](int node, const auto& potential) {
    for (int other = node; other < n; ++other) resistances(node, other) = potential(other);
  });
  const Vector own = resistances.diagonal();
  std::vector<Pair> cancelled;
  for (int s = 0; s < n; ++s) {
    monitor.poll(n);
    resistances(s, s) = 0;
    for (int t = s + 1; t < n; ++t) {
      if (component[s] != component[t]) {
        resistances(s, t) = kInfinity;
      } else if (!Circuit::complete(resistances(s, t), own[s] + own[t])) {
        cancelled.push_back({s, t, &resistances(s, t)});
      }
    }
  }
  circuit.measure(std::move(cancelled));
  parallel_rows(
      n, monitor, [&](int s) { resistances.row(s).head(s) = resistances.col(s).head(s); }, 64);
  return {std::move(resistances), circuit.converged()};
}

}  // namespace graphmetry
