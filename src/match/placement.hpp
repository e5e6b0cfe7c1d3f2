#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/progress.hpp"
#include "kernels/swaps.hpp"
#include "match/problem.hpp"

namespace graphmetry {

/// A permutation of a `Problem` that knows the gain of every swap of two nodes.
class Placement {
 public:
  /// Starts afresh from `p`, which must respect the roles. Costs a matrix product for each view,
  /// and clears the rounding errors of earlier swaps.
  void reset(const Problem& problem, std::span<const int> p, Monitor& monitor);

  /// Swaps until no swap gains. Each scan of all pairs costs O(n^2) and yields several swaps.
  void descend(Monitor& monitor);

  [[nodiscard]] std::span<const int> permutation() const {
    return std::span(state_.node_at).first(problem_->size());
  }

  /// Whether every swap lowers the objective by more than `margin`.
  [[nodiscard]] bool all_swaps_lose(float margin) const;

  /// The gradient of the objective at this permutation, node by slot.
  [[nodiscard]] const kernels::Square& field() const { return state_.field; }

  struct Swap {
    int first;
    int second;
    float gain;
  };

  /// The best swap, even if it loses, among those whose entry of `barred_until` is at most `now`.
  /// Its gain is minus infinity if there is none.
  [[nodiscard]] Swap best_allowed_swap(const kernels::Square& barred_until, float now) {
    kernels::scan_swaps(state_, &barred_until, now);
    const int slot = most_promising_slot();
    return {slot, state_.best_partner[slot], state_.best_gain[slot]};
  }

  void apply(const Swap& swap) { kernels::apply_swap(state_, swap.first, swap.second); }

 private:
  /// Makes the swap that the last scan found for a slot, if it still gains more than rounding.
  bool try_best_swap_of(int slot);
  [[nodiscard]] int most_promising_slot() const;

  const Problem* problem_ = nullptr;
  kernels::SwapState state_;
  std::vector<int> slot_of_;
  std::vector<int> candidates_;
};

}  // namespace graphmetry
