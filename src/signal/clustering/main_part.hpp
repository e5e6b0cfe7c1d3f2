#pragma once

#include <vector>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// What there is to cluster: the graph without its loops, its isolated nodes and its crumbs. A
/// crumb is a component with less than a twentieth of a cluster's share of the nodes, if it has
/// fewer than ten or there are more components than clusters.
struct MainPart {
  Graph graph;
  std::vector<int> nodes;  ///< Their numbers in the whole.
};

/// There must be an edge. It keeps at least `clusters` nodes if so many have edges.
[[nodiscard]] MainPart main_part(const Graph& graph, int clusters, Monitor& monitor);

/// Whether the numbers of neighbours vary so much that plain spectral clustering tends to cut off
/// small dangling sets.
[[nodiscard]] bool has_uneven_degrees(const Graph& graph);

/// Whole components as clusters: the largest first, each into the cluster with the fewest nodes.
[[nodiscard]] std::vector<int> pack_components(const Graph& graph, int clusters);

}  // namespace graphmetry
