#pragma once

#include <span>
#include <vector>

#include "kernels/square.hpp"

namespace graphmetry::kernels {

/// The symmetric or the antisymmetric part of one layer of both graphs, with zero diagonals.
struct View {
  Square target;  ///< Slot by slot.
  Square graph;   ///< Node by node.
};

/// A placement of nodes in slots, with what makes the gain of any swap a constant-time sum. The
/// objective is  1/2 sum over views, i, k of target[i][k] graph[node_at[i]][node_at[k]]  plus a
/// linear term. Symmetric views come first, and have one entry of `placed` each.
struct SwapState {
  std::span<const View> views;
  /// field[u][i]: the linear term plus the sum over views and k of graph[u][node_at[k]] *
  /// target[i][k]. Its rows follow the nodes, so a swap moves no column.
  Square field;
  /// placed[f][u][i] = 2 views[f].graph[u][node_at[i]].
  std::vector<Square> placed;
  /// As long as a padded row; the entries past the last slot are 0.
  std::vector<int> node_at;

  /// What `scan_swaps` found: for each slot, the best gain and the other slot of that swap.
  AlignedVector<float> best_gain;
  AlignedVector<int> best_partner;

  /// Scratch: a padded row that is infinite past the last slot, and four more.
  AlignedVector<float> own_field;
  AlignedVector<float> differences;
};

/// The rise of the objective if slots `r` and `s` exchange their nodes.
[[nodiscard]] inline float swap_gain(const SwapState& state, int r, int s) {
  const float* first = state.field[state.node_at[r]];
  const float* second = state.field[state.node_at[s]];
  float gain = (first[s] - second[s]) + (second[r] - first[r]);
  for (std::size_t f = 0; f < state.placed.size(); ++f) {
    gain += state.views[f].target[r][s] * state.placed[f][state.node_at[r]][s];
  }
  return gain;
}

/// Exchanges the nodes of slots `r` and `s`: a rank-one update of the field for each view.
void apply_swap(SwapState& state, int r, int s);

/// Fills `best_gain` and `best_partner` so that every pair of slots is covered by at least one of
/// its two slots. With `barred_until`, which must be symmetric, a pair counts only if its entry is
/// at most `now`. A slot with no admissible partner gets minus infinity.
void scan_swaps(SwapState& state, const Square* barred_until = nullptr, float now = 0);

}  // namespace graphmetry::kernels
