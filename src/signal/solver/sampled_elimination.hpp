#pragma once

#include <span>

#include "graphmetry/core/random.hpp"
#include "kernels/substitution.hpp"
#include "signal/solver/dominant_system.hpp"

// Gaussian elimination that replaces each clique of fill by a random tree with the same expectation
// (Kyng and Sachdeva; Gao, Kyng and Spielman). The number of edges never grows, whatever the graph.

namespace graphmetry {

/// A preconditioner under which conjugate gradients take a few dozen steps.
[[nodiscard]] kernels::Factor sampled_factor(const DominantSystem& system, Monitor& monitor);

/// The edges that remain, each listed once, when all nodes but the `kept` are eliminated.
/// Each edge is first split into `copies`, and the error falls with the root of their number.
[[nodiscard]] SparseEntries sampled_schur_complement(const DominantSystem& system,
                                                     const std::vector<bool>& kept, int copies,
                                                     Random random, Monitor& monitor);

}  // namespace graphmetry
