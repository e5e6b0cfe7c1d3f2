#pragma once

#include <vector>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// Moves nodes between the clusters of a graph without loops while that clearly raises the
/// likelihood of a degree-corrected block model. No cluster is emptied.
void refine_partition(const Graph& graph, std::vector<int>& labels, int clusters, Monitor& monitor);

/// Gives each empty cluster the node of the largest cluster that is least tied to it.
void fill_empty_clusters(const Graph& graph, std::vector<int>& labels, int clusters);

}  // namespace graphmetry
