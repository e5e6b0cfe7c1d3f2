#pragma once

#include <vector>

#include "population/aligned_sample.hpp"

namespace graphmetry {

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

  /// The reverse.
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
