#pragma once

#include "graphmetry/learn/features.hpp"
#include "graphmetry/learn/network.hpp"
#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

struct AttributedGraph {
  Graph graph;
  Features features = {};
  Matrix edge_features = {};  ///< Empty, or for `Layer::mpnn` a row for each of `graph.edges()`.
};

/// Trains with Adam on all known targets at once. An epoch takes time linear in the edges and the
/// non-zero features of the nodes that the layers reach from those.
/// @throws std::invalid_argument for bad input, and if the loss overflows.
[[nodiscard]] TrainedNetwork train_node_network(const AttributedGraph& data, const Targets& targets,
                                                const NetworkOptions& options = {},
                                                const Progress& progress = {});

/// A row for each node of any graph: the classes' probabilities, or the values.
[[nodiscard]] Matrix predict_nodes(const Network& network, const AttributedGraph& data,
                                   const Progress& progress = {});

}  // namespace graphmetry
