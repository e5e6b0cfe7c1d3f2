#include "signal/wave.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "core/blocks.hpp"

namespace graphmetry {
namespace {

/// More steps at once save next to nothing, and lengthen the wait at the start and the end.
constexpr Index kMostDepth = 8;

struct alignas(64) Front {
  std::atomic<Index> bands_done = 0;
};

}  // namespace

Index wave_depth(std::span<const Index> reach, Index bytes) {
  const Index bands = std::ssize(reach);
  Index lags = 0;
  for (Index band = 0; band < bands; ++band) lags += reach[band] - band + 1;
  const Index lag = lags / bands;
  const Index fitting = kCacheBytes / (bytes / bands * lag);
  const Index busy = bands / (4 * lag * num_threads());
  const Index depth = std::min({fitting, busy, kMostDepth});
  return depth * num_threads() > 1 ? depth : 0;
}

// Threads take the groups in order, so the one that a group waits for is always running or done.
void run_as_wave(std::span<const Index> reach, Index steps, Index depth, Monitor& monitor,
                 const std::function<void(Index, Index)>& run) {
  const Index bands = std::ssize(reach);
  const Index threads = num_threads();
  const Index groups = std::min(steps, count_blocks(steps, depth * threads) * threads);
  std::vector<Front> fronts(groups + 1);
  fronts[0].bands_done = bands;
  parallel_for(groups, monitor, [&](Index group) {
    const Index first = steps * group / groups;
    std::vector<Index> done(steps * (group + 1) / groups - first);
    while (done.back() < bands) {
      Index ahead = fronts[group].bands_done.load(std::memory_order_acquire);
      bool moved = false;
      for (Index k = 0; k < std::ssize(done); ahead = done[k++]) {
        // The first step sets the pace, and the others catch up with it.
        const Index limit = k == 0 ? std::min(done[k] + 1, bands) : bands;
        for (; done[k] < limit && reach[done[k]] < ahead; moved = true) run(first + k, done[k]++);
      }
      fronts[group + 1].bands_done.store(done.back(), std::memory_order_release);
      monitor.poll(2000);
      if (!moved) std::this_thread::yield();
    }
  });
}

}  // namespace graphmetry
