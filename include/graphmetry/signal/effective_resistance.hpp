#pragma once

#include <span>

#include "graphmetry/signal/solve_laplacian.hpp"

// The weights are conductances, whichever Laplacian the graph has. Between components the
// resistance is infinite.

namespace graphmetry {

/// One column, with the resistance between `sources[k]` and `targets[k]` in row `k`. It takes a
/// solve for each pair or for each distinct node, whichever are fewer.
[[nodiscard]] Solution effective_resistance(const Graph& graph, std::span<const int> sources,
                                            std::span<const int> targets,
                                            const SolveOptions& options = {},
                                            const Progress& progress = {});

/// Between all pairs of at most `kMaxDenseNodes` nodes.
[[nodiscard]] Solution effective_resistance(const Graph& graph, const SolveOptions& options = {},
                                            const Progress& progress = {});

}  // namespace graphmetry
