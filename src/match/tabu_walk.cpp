#include "match/tabu_walk.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace graphmetry {

TwinClasses find_twins(const Problem& problem) {
  const int size = problem.size();
  TwinClasses twins{std::vector<std::uint64_t>(size), std::vector<std::uint64_t>(size)};
  const auto mix = [](std::uint64_t& hash, float value) {
    hash = std::rotl(hash, 23) * 0x9e3779b97f4a7c15ULL + std::bit_cast<std::uint32_t>(value + 0.0F);
  };
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      for (const kernels::View& view : problem.views()) {
        mix(twins.slots[i], view.target[i][j]);
        mix(twins.nodes[i], view.graph[i][j]);
      }
      if (problem.linear() == nullptr) continue;
      mix(twins.nodes[i], (*problem.linear())[i][j]);
    }
  }
  for (int node = 0; problem.linear() != nullptr && node < size; ++node) {
    for (int i = 0; i < size; ++i) mix(twins.slots[i], (*problem.linear())[node][i]);
  }
  return twins;
}

void TabuWalk::bar_swaps_of(int slot, std::span<const int> p, const TwinClasses& twins) {
  // Exchanging twins changes nothing, and a walk would do little else.
  const float* own_returns = return_at_[p[slot]];
  const std::uint64_t slot_class = twins.slots[slot];
  const std::uint64_t node_class = twins.nodes[p[slot]];
  float* row = barred_until_[slot];
  for (int other = 0; other < std::ssize(p); ++other) {
    const bool idle = twins.slots[other] == slot_class || twins.nodes[p[other]] == node_class;
    const float until = std::max(std::min(own_returns[other], return_at_[p[other]][slot]),
                                 static_cast<float>(idle) * std::numeric_limits<float>::max());
    row[other] = until;
    barred_until_[other][slot] = until;
  }
}

void TabuWalk::run(Placement& placement, const TwinClasses& twins, int steps, Random& random,
                   std::span<int> best, Monitor& monitor) {
  const std::span<const int> p = placement.permutation();
  const auto size = static_cast<int>(p.size());
  return_at_.resize(size);
  barred_until_.resize(size);
  std::fill_n(return_at_.data(), size * return_at_.stride(), 0.0F);
  for (int slot = 0; slot < size; ++slot) bar_swaps_of(slot, p, twins);

  double behind = 0;  // How far the placement is below the best one.
  for (int step = 0; step < steps; ++step) {
    const Placement::Swap swap =
        placement.best_allowed_swap(barred_until_, static_cast<float>(step));
    if (!std::isfinite(swap.gain)) return;
    for (const int slot : {swap.first, swap.second}) {
      const int tenure = 2 + size / 10 + random.below(1 + size / 2);
      return_at_[p[slot]][slot] = static_cast<float>(step + tenure);
    }
    placement.apply(swap);
    bar_swaps_of(swap.first, p, twins);
    bar_swaps_of(swap.second, p, twins);
    behind -= swap.gain;
    // A walk that returns to the best permutation does not arrive at exactly zero.
    if (behind < -1e-4 * std::abs(swap.gain)) {
      behind = 0;
      std::ranges::copy(p, best.begin());
    }
    monitor.poll(Index{size} * size);
  }
}

}  // namespace graphmetry
