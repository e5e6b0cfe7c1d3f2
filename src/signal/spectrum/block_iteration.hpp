#pragma once

#include "graphmetry/signal/eigenpairs.hpp"
#include "signal/null_space.hpp"

namespace graphmetry {

/// The `k` smallest eigenpairs after the null space. A block of random vectors holds a part of
/// every eigenvector, so repeated eigenvalues are found. It is improved by Chebyshev filtering
/// where the wanted eigenvalues are not tiny against the largest, and otherwise by locally optimal
/// preconditioned steps (Knyazev) with the Laplacian solver's factor.
[[nodiscard]] Eigenpairs smallest_eigenpairs(const Graph& graph, const NullSpace& null_space, int k,
                                             const EigenpairsOptions& options, Monitor& monitor);

}  // namespace graphmetry
