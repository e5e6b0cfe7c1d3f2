#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/square.hpp"

namespace graphmetry::kernels {

/// Permutations searched at once. It is the same on every machine, and so are the results.
inline constexpr int kSwarmSize = 16;

/// Several permutations of one small graph, one in each 16-bit lane, that all try the same swap at
/// the same time. A graph is a list of cells, and a swap exchanges some pairs of cells.
struct Swarm {
  /// Two cells, each as the offset of its first lane.
  struct Exchange {
    std::uint16_t first;
    std::uint16_t second;
  };
  /// A swap for the lanes whose bits are set.
  struct Kick {
    int swap;
    std::uint16_t lanes;
  };

  /// `width` for each swap. The last of them exchanges the two cells that hold the slots' nodes.
  std::vector<Exchange> exchanges;
  int width = 0;
  /// For each exchange, the target's first cell minus its second.
  std::vector<std::int16_t> target_differences;
  /// One value for each cell that counts towards the objective; these cells come first.
  std::vector<std::int16_t> target;
  /// Cell by lane.
  AlignedVector<std::int16_t> cells;
  /// For each lane, the sum of target * cell / 2^15, each product rounded.
  alignas(32) std::int16_t values[kSwarmSize] = {};
};

/// Copies `start`, one value a cell, to all lanes, and applies the kicks. Then, `sweeps` times,
/// goes through all swaps and makes each in the lanes where it gains. Sets `values`. The caller
/// scales both graphs to a norm of at most 23,000, so that no gain overflows.
void run_swarm(Swarm& swarm, std::span<const std::int16_t> start,
               std::span<const Swarm::Kick> kicks, int sweeps);

}  // namespace graphmetry::kernels
