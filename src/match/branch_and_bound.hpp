#pragma once

#include "match/incumbent.hpp"

namespace graphmetry {

/// Searches all permutations in double precision, pruning by the Gilmore-Lawler bound, and offers
/// any better one to `best`. Bounding m free nodes takes about m^3 steps for each part, symmetric
/// or antisymmetric, of each layer.
/// @returns a lower bound on the squared distance, which is the incumbent's if `steps` sufficed.
[[nodiscard]] double branch_and_bound(const MatchTask& task, double node_weight, double steps,
                                      Incumbent& best, Monitor& monitor);

}  // namespace graphmetry
