#pragma once

#include "graphmetry/signal/graph.hpp"

// Gaussian weights leave a point at the fringe of a cloud all but unconnected. Such points take up
// the lowest eigenvectors and most of the variance, and say nothing about the rest.

namespace graphmetry {

/// Whether some node's mean edge weighs less than a hundredth of the median node's.
[[nodiscard]] bool has_faint_nodes(const Graph& graph);

/// Each edge gains a tenth of the median weight. There must be edges, undirected and positive.
[[nodiscard]] Graph with_firmer_edges(const Graph& graph);

}  // namespace graphmetry
