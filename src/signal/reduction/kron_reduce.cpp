#include "graphmetry/signal/kron_reduce.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "signal/checks.hpp"
#include "signal/graph_cache.hpp"
#include "signal/reduction/exact_kron.hpp"
#include "signal/solver/sampled_elimination.hpp"

namespace graphmetry {
namespace {

std::vector<int> positions_in(const Graph& graph, std::span<const int> keep) {
  require(!keep.empty(), "keep holds no node");
  check_nodes(graph, keep, "keep");
  std::vector<int> position(graph.n_nodes(), -1);
  for (int place = 0; place < std::ssize(keep); ++place) {
    if (std::exchange(position[keep[place]], place) >= 0) {
      reject("keep holds node ", graph.describe(keep[place]), " more than once");
    }
  }
  return position;
}

/// Sampling the fill is then about as accurate as `sparsify` is with two thirds of epsilon.
int copies_for(const SparsifyOptions& options, Index kept) {
  // A fixed number of edges comes with no promise, and is usually the coarser step.
  constexpr int kForFixedEdges = 4;
  if (options.n_edges)
    return static_cast<int>(std::clamp<Index>(*options.n_edges / kept / 2, kForFixedEdges, 1024));
  return static_cast<int>(
      std::ceil(2 * std::log(2 * static_cast<double>(kept)) / (options.epsilon * options.epsilon)));
}

/// Each edge in one direction.
SparseMatrix sampled_kron(const Graph& graph, std::span<const int> position, int kept, int copies,
                          std::uint64_t seed, Monitor& monitor) {
  const Permutation& order = local_order(graph, monitor);
  std::vector<bool> is_kept(order.size());
  for (std::size_t k = 0; k < order.size(); ++k) is_kept[k] = position[order[k]] >= 0;
  SparseEntries edges =
      sampled_schur_complement(restrict_to(graph.weights(), order, monitor).system, is_kept, copies,
                               Random(seed).stream(copies), monitor);
  for (int& node : edges.rows) node = position[order[node]];
  for (int& node : edges.columns) node = position[order[node]];
  SparseMatrix half = group_by_row(kept, edges);
  make_canonical(half, monitor);
  return half;
}

}  // namespace

KronResult kron_reduce(const Graph& graph, std::span<const int> keep, const KronOptions& options,
                       const Progress& progress) {
  graph.require_positive("Kron reduction");
  options.check();
  require(options.max_edges >= 0, "max_edges must not be negative; got ", options.max_edges);
  const std::vector<int> position = positions_in(graph, keep);
  GraphOptions reduced{graph.options().laplacian};
  if (const auto& name_of = graph.options().name_of) {
    reduced.name_of = [name_of, nodes = std::vector(keep.begin(), keep.end())](int node) {
      return name_of(nodes[node]);
    };
  }
  Monitor monitor(progress);
  monitor.begin("reducing", 0);

  // Sampling holds up to `copies` edges for each of the graph's, so an exact result of that size is
  // no dearer.
  const int copies = copies_for(options, std::ssize(keep));
  const Index limit =
      options.sparsify ? std::min(options.max_edges, graph.n_edges() * copies) : options.max_edges;
  bool converged = true;
  SparseMatrix half;
  if (ExactKron exact(graph, keep, position, monitor); exact.lay_out(limit)) {
    half = exact.compute(converged);
  } else {
    require(options.sparsify,
            "the reduced graph would have more than max_edges = ", options.max_edges,
            " edges; choose sparsify for a sparse approximation of it, or raise max_edges");
    half = sampled_kron(graph, position, static_cast<int>(keep.size()), copies,
                        options.random_state, monitor);
  }
  const Graph result = Graph::from_symmetric(mirrored(half, monitor), std::move(reduced));
  return {options.sparsify ? sparsify(result, options, progress) : result, converged};
}

}  // namespace graphmetry
