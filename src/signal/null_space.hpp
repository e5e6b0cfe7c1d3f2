#pragma once

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// What a node's value is divided by before differences are taken: the root of its degree for the
/// normalised Laplacian, and otherwise 1.
[[nodiscard]] Vector node_scales(const Graph& graph, Laplacian kind);

/// The median of the combinatorial Laplacian's positive diagonal entries, or 1 if it has none.
/// Unlike the mean degree, it is not moved by a few heavy edges or by loops.
[[nodiscard]] double typical_degree(const Graph& graph);

/// The eigenvectors of eigenvalue 0. Each component has one, unless its signs are in conflict.
class NullSpace {
 public:
  explicit NullSpace(const Graph& graph);

  [[nodiscard]] int dimension() const { return dimension_; }
  /// The vector that covers a node, or -1.
  [[nodiscard]] int vector_of(Index node) const { return vector_of_[node]; }
  /// The node's entry in that unit vector.
  [[nodiscard]] double entry(Index node) const { return entries_[node]; }

  /// The first `count` vectors as columns.
  [[nodiscard]] Matrix basis(Index count) const;

  /// The part of each signal that lies in the null space.
  [[nodiscard]] Matrix project(const ConstMatrixRef& signals) const;

 private:
  int dimension_ = 0;
  std::vector<int> vector_of_;
  Vector entries_;
};

}  // namespace graphmetry
