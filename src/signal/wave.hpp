#pragma once

#include <functional>
#include <span>

#include "graphmetry/core/progress.hpp"

// Successive steps over bands of rows, where a step may take band b once the step before it has
// taken all bands up to reach[b], which never falls. They can then move through the rows as one
// wave.

namespace graphmetry {

/// What one thread may expect to keep in the shared cache.
inline constexpr Index kCacheBytes = Index{4} << 20;

/// How many steps, which each touch `bytes`, one thread should run together; 0 if the reach is too
/// long for a wave to keep the threads busy or its data in the cache.
[[nodiscard]] Index wave_depth(std::span<const Index> reach, Index bytes);

/// Calls `run(step, band)` for each pair. Each thread takes up to `depth` steps, and follows
/// another.
void run_as_wave(std::span<const Index> reach, Index steps, Index depth, Monitor& monitor,
                 const std::function<void(Index, Index)>& run);

}  // namespace graphmetry
