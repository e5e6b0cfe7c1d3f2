#pragma once

#include <span>
#include <utility>
#include <vector>

#include "graphmetry/match/matcher.hpp"

namespace graphmetry {

struct MatchConstraints {
  /// Each pair (i, j) demands `permutation[i] == j`.
  std::vector<std::pair<int, int>> fixed = {};
  /// Empty, or a permutation of the padded size that the result is no worse than.
  Permutation start = {};
};

struct MatchResult {
  /// `permuted(b, permutation)` lies over `a`, with both padded at the end to its length.
  Permutation permutation;
  double distance = 0;
  double lower_bound = 0;        ///< No permutation gives a smaller distance.
  bool optimal = false;          ///< True only if that is proved.
  std::vector<int> unmatched_a;  ///< Nodes that lie over padding.
  std::vector<int> unmatched_b;
};

/// Searches for the permutation that brings `b` closest to `a`. The smaller graph is padded with
/// null nodes; with roles, each role is padded to its larger count.
///
/// The search starts from the graphs' canonical orders, so relabelled copies are at distance 0 and
/// exchanging the graphs gives the same distance. The result is never worse than the given orders.
/// @throws std::invalid_argument for a bad graph or option, or constraints that cannot be met.
[[nodiscard]] MatchResult match(const GraphView& a, const GraphView& b,
                                const MatchOptions& options = {},
                                const MatchConstraints& constraints = {},
                                const Progress& progress = {});

[[nodiscard]] inline double distance(const GraphView& a, const GraphView& b,
                                     const MatchOptions& options = {}) {
  return match(a, b, options).distance;
}

/// `match(targets[i], graphs[i])` for each graph, in parallel. A single target serves for all.
[[nodiscard]] std::vector<MatchResult> match_each(std::span<const GraphView> targets,
                                                  std::span<const GraphView> graphs,
                                                  const MatchOptions& options = {},
                                                  const Progress& progress = {});

}  // namespace graphmetry
