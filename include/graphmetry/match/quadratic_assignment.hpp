#pragma once

#include "graphmetry/match/match.hpp"

namespace graphmetry {

struct QuadraticAssignmentOptions : MatchOptions {
  bool maximize = false;
};

struct QuadraticAssignmentResult {
  Permutation permutation;
  double objective = 0;
  double bound = 0;      ///< No permutation has a better objective.
  bool optimal = false;  ///< True only if that is proved.
};

/// Minimises the sum of `a * permuted(b, p)` over all entries and layers, plus `node_weight` times
/// that of the node attributes. Nothing is padded, and `a` and `b` may have different units.
/// @throws std::invalid_argument as `match` does, and if the sizes or the roles' counts differ.
[[nodiscard]] QuadraticAssignmentResult quadratic_assignment(
    const GraphView& a, const GraphView& b, const QuadraticAssignmentOptions& options = {},
    const MatchConstraints& constraints = {}, const Progress& progress = {});

}  // namespace graphmetry
