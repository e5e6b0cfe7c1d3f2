#pragma once

#include <vector>

#include "population/aligned_sample.hpp"

namespace graphmetry {

/// Entries of one kind trade places under relabelling. The kinds are the edges of each layer, then
/// the loops of each, and then each node attribute.
[[nodiscard]] inline Index count_kinds(GraphShape shape) {
  return Index{2} * shape.edge_dim + shape.node_dim;
}

[[nodiscard]] inline Index kind_at(Index place, GraphShape shape) {
  if (place >= shape.edge_values())
    return Index{2} * shape.edge_dim + (place - shape.edge_values()) % shape.node_dim;
  return place % shape.edge_dim +
         (place / shape.edge_dim % (shape.nodes + 1) == 0 ? shape.edge_dim : 0);
}

/// The values of a graph that are free to differ: all of them, or for undirected graphs one copy of
/// each edge. Dense algebra on these takes half the work, and keeps results exactly symmetric.
class Entries {
 public:
  Entries(GraphShape shape, bool directed, double node_weight);

  [[nodiscard]] Index size() const { return std::ssize(places_); }

  /// What each entry counts for in a squared distance.
  [[nodiscard]] const Vector& weights() const { return weights_; }

  /// The aligned sample, with a row for each entry and a column for each graph.
  [[nodiscard]] Matrix gather(const AlignedSample& sample) const;

  /// From a column for each graph to a row for each, in the flat layout.
  [[nodiscard]] Matrix to_rows(const ConstMatrixRef& columns) const;

  /// The same for one graph.
  template <class Values>
  void to_row(const Values& values, double* row) const {
    for (Index e = 0; e < size(); ++e) row[places_[e].first] = row[places_[e].mirror] = values(e);
  }

  [[nodiscard]] Index kind(Index entry) const { return kind_at(places_[entry].first, shape_); }

  /// For each entry, the weighted mean over the graphs of all entries of its kind.
  [[nodiscard]] Vector kind_means(const Matrix& columns, std::span<const double> weights) const;

  /// The reverse of `to_rows`.
  [[nodiscard]] Matrix to_columns(const ConstMatrixRef& rows) const;

 private:
  struct Place {
    Index first;
    Index mirror;
  };

  GraphShape shape_;
  std::vector<Place> places_;
  Vector weights_;
};

}  // namespace graphmetry
