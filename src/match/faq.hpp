#pragma once

#include "graphmetry/core/random.hpp"
#include "match/problem.hpp"

namespace graphmetry {

enum class FaqStart { barycentre, identity, random };

/// Fast approximate quadratic assignment (Vogelstein et al.): up to 30 Frank-Wolfe steps over the
/// doubly stochastic matrices, then the nearest permutation. A step costs a linear assignment and
/// one matrix product for each view.
[[nodiscard]] Permutation faq(const Problem& problem, FaqStart start, Random& random,
                              Monitor& monitor);

}  // namespace graphmetry
