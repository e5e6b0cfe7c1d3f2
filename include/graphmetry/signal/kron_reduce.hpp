#pragma once

#include <span>

#include "graphmetry/signal/sparsify.hpp"

namespace graphmetry {

/// The inherited options apply only with `sparsify`.
struct KronOptions : SparsifyOptions {
  /// Returns a sparse approximation, in nearly linear time and memory however dense the exact
  /// result.
  bool sparsify = false;
  /// An exact result with more edges is refused before it is computed. An edge takes 24 bytes.
  Index max_edges = 20'000'000;
};

struct KronResult {
  Graph graph;
  bool converged = true;
};

/// The graph on the nodes `keep`, in that order, whose combinatorial Laplacian is the Schur
/// complement of the given graph's. It has the same effective resistances, and no loops. Each
/// connected group of removed nodes joins all the kept nodes around it, at one solve for each.
/// @throws std::invalid_argument for no node, a repeated node, or more than `max_edges` edges.
[[nodiscard]] KronResult kron_reduce(const Graph& graph, std::span<const int> keep,
                                     const KronOptions& options = {},
                                     const Progress& progress = {});

}  // namespace graphmetry
