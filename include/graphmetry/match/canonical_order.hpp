#pragma once

#include "graphmetry/core/progress.hpp"
#include "graphmetry/match/graph_array.hpp"

namespace graphmetry {

/// An order of the nodes for which `permuted(graph, order)` is the same array, with the same roles,
/// for all relabelled copies of a graph. It does not depend on the unit of the weights, and null
/// nodes come last.
///
/// Colour refinement with individualisation, backtracking and pruning by automorphisms (McKay and
/// Piperno), for each connected component. It costs O(n^2 + m log m) when refinement tells all
/// nodes apart. Otherwise a step budget bounds the search, and a component so regular that it
/// spends the budget gets an order that may differ between copies.
[[nodiscard]] Permutation canonical_order(const GraphView& graph, Monitor& monitor);

}  // namespace graphmetry
