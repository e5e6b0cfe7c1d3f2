#pragma once

#include "graphmetry/learn/network.hpp"
#include "graphmetry/population/population.hpp"

// The node attributes are the features, and the edges' layers those of the edges. Layers other than
// `Layer::mpnn` see the sum of their absolute values. Roles are not used.

namespace graphmetry {

/// Trains with Adam on shuffled batches of the graphs whose target is known.
/// @throws std::invalid_argument for bad input, and if the loss overflows.
[[nodiscard]] TrainedNetwork train_graph_network(
    const Population& graphs, const Targets& targets,
    const NetworkOptions& options = default_network_options(Level::graphs, Task::classification),
    const Progress& progress = {});

/// A row for each graph: the classes' probabilities, or the values. It depends neither on the order
/// of a graph's nodes nor on the other graphs, but for rounding.
[[nodiscard]] Matrix predict_graphs(const Network& network, const Population& graphs,
                                    const Progress& progress = {});

}  // namespace graphmetry
