#pragma once

#include <optional>
#include <span>

#include "graphmetry/learn/features.hpp"
#include "graphmetry/learn/network.hpp"

namespace graphmetry {

/// A dense network whose outputs Z make the indicators F of the labels smooth under the kernel Z
/// Z'. With both centred it maximises tr(F' Z (Z' Z + lambda I)^-1 Z' F), which unlike |Z' F|
/// neither grows without bound nor collapses. A label of -1 is unknown.
///
/// On the labelled points the outputs are uncorrelated, with mean 0 and variance 1. By default they
/// are one fewer than the classes, which is all that those need.
[[nodiscard]] TrainedNetwork learn_features(
    const Features& points, std::span<const int> labels, std::optional<int> n_components = {},
    const NetworkOptions& options = default_network_options(Level::nodes, Task::separation),
    const Progress& progress = {});

[[nodiscard]] Matrix learned_features(const Network& network, const Features& points,
                                      const Progress& progress = {});

}  // namespace graphmetry
