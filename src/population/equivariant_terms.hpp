#pragma once

#include "graphmetry/population/equivariant_regression.hpp"

namespace graphmetry {

/// The terms of `EquivariantMap` for one graph. A pair's are its two entries, the terms of its two
/// nodes and the graph's own, so none but `pair_gram` lists them all.
class EquivariantTerms {
 public:
  EquivariantTerms(const GraphView& graph, bool sums);

  [[nodiscard]] static Index count_for_pairs(GraphShape shape) {
    return 1 + Index{10} * shape.edge_dim + Index{3} * shape.node_dim;
  }

  /// Nodes by terms.
  [[nodiscard]] const Matrix& of_nodes() const { return nodes_; }

  /// The sum of the outer products of all pairs' terms, less `shift`.
  [[nodiscard]] Matrix pair_gram(const Eigen::RowVectorXd& shift) const;

  /// Terms by layers: the sum over the pairs of their terms times an output's entries.
  [[nodiscard]] Matrix pair_products(const GraphView& output) const;

  /// Writes the input's own nodes of a prediction, which may have more.
  void write_prediction(const EquivariantMap& map, GraphShape shape, double* row) const;

 private:
  enum class Source { entry, mirror, first_node, second_node };
  struct Term {
    Source source;
    Index column;  ///< A layer, or a term of the nodes.
  };

  GraphView graph_;
  Matrix nodes_;
  std::vector<Term> pairs_;
};

}  // namespace graphmetry
