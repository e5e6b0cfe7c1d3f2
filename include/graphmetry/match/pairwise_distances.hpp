#pragma once

#include <span>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/match/matcher.hpp"

namespace graphmetry {

/// The distance between every two graphs, in parallel: symmetric, with a zero diagonal. All pairs
/// share one padded size, which matters only for signed values.
/// @throws std::invalid_argument for a bad graph or option.
[[nodiscard]] Matrix pairwise_distances(std::span<const GraphView> graphs,
                                        const MatchOptions& options = {},
                                        const Progress& progress = {});

/// The distance from each of `rows` to each of `columns`.
[[nodiscard]] Matrix pairwise_distances(std::span<const GraphView> rows,
                                        std::span<const GraphView> columns,
                                        const MatchOptions& options = {},
                                        const Progress& progress = {});

}  // namespace graphmetry
