#pragma once

#include "graphmetry/match/matcher.hpp"

namespace graphmetry {

/// A lower bound on the squared distance: the best that could be done if each layer's edges, its
/// loops and each node attribute could be paired freely. It is tight if one binary graph contains
/// the other, and costs O(n^2 + m log m).
[[nodiscard]] double sorted_bound(const MatchTask& task, double node_weight, Monitor& monitor);

}  // namespace graphmetry
