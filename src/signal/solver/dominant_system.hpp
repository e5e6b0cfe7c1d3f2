#pragma once

#include <span>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/sparse.hpp"
#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// The matrix diag(ground + row sums of |W|) - W: a network of conductances, some of which lead to
/// ground. The diagonal is never stored, as it would round weak links away.
struct DominantSystem {
  SparseMatrix weights;  ///< Symmetric, without loops; the rows need not be sorted.
  Vector ground;

  [[nodiscard]] int size() const { return weights.rows(); }
  [[nodiscard]] Vector diagonal() const;
};

/// A graph's Laplacian on some of its nodes, when all others are held at given values.
struct Restriction {
  DominantSystem system;  ///< Row `k` is `nodes[k]`.
  SparseMatrix border;    ///< Row `k` holds the edges from `nodes[k]` to the others.
};

[[nodiscard]] Restriction restrict_to(const SparseMatrix& weights, std::span<const int> nodes,
                                      Monitor& monitor);

/// The largest ratio of a node's strongest edge to the weakest link on its best path to ground.
/// Where that is large, a group of nodes can be far from its solution although its residual is
/// tiny.
[[nodiscard]] double weak_link_ratio(const DominantSystem& system, Monitor& monitor);

/// Whether neighbours are as close in number as in a mesh of two dimensions that is in its
/// `locality_order`. Small separators then keep an exact factor small.
[[nodiscard]] bool is_mesh_like(const DominantSystem& system);
[[nodiscard]] bool is_mesh_like(const Graph& graph, Monitor& monitor);

}  // namespace graphmetry
