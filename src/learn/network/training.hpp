#pragma once

#include "learn/network/loss.hpp"

namespace graphmetry {

// Training goes on from the network's weights, if it has any.

/// Each epoch is one step on all training nodes of a graph.
[[nodiscard]] TrainedNetwork train_at_once(Network network, NodeData data, const Loss& loss,
                                           Monitor& monitor);

/// Each epoch goes through the graphs, or nodes without links, in shuffled batches.
[[nodiscard]] TrainedNetwork train_in_batches(Network network, const NodeData& data,
                                              const Loss& loss, Monitor& monitor);

}  // namespace graphmetry
