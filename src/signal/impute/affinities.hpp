#pragma once

#include "graphmetry/signal/graph.hpp"

// Readings are matrices of nodes x times, with NaN in the gaps.

namespace graphmetry {

/// The graph's weights, corrected by how closely the readings at the ends of each edge follow each
/// other. Two stations can be near and yet unlike, as on a coast or on the two sides of a road.
struct Affinities {
  Affinities(const Graph& graph, const Matrix& readings, Monitor& monitor);

  /// The inverse variance of each node's steps, against the typical one.
  Vector steadiness;
  // One for each entry of the graph's weights, 0 at a loop, with a mean degree of 1.
  Vector of_values;
  Vector of_changes;
};

}  // namespace graphmetry
