#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphmetry/core/progress.hpp"
#include "graphmetry/match/graph_array.hpp"

namespace graphmetry {

/// A graph reduced to which of its nodes and edges are equal. Colours are hashes of the ranks of
/// the values, so they depend neither on the order of the nodes nor on the unit.
struct ColouredGraph {
  struct Arc {
    int to;
    std::uint64_t colour;  ///< Of the attributes in both directions, as seen from this end.
  };

  std::vector<std::uint64_t> node_colours;  ///< Of the role, the loops and the attributes.
  std::vector<Index> arc_starts;
  std::vector<Arc> all_arcs;

  [[nodiscard]] int size() const { return static_cast<int>(node_colours.size()); }

  /// One for each other node that is joined to `node` in either direction, in ascending order.
  [[nodiscard]] std::span<const Arc> arcs(int node) const {
    return {all_arcs.data() + arc_starts[node], all_arcs.data() + arc_starts[node + 1]};
  }
};

/// A node whose loops and attributes are all zero has this bit clear in its colour; others set it.
inline constexpr std::uint64_t kValuedNode = 1;

[[nodiscard]] ColouredGraph colour(const GraphView& graph, Monitor& monitor);

}  // namespace graphmetry
