#pragma once

#include <functional>

#include "graphmetry/core/progress.hpp"
#include "graphmetry/core/types.hpp"

namespace graphmetry {

/// Limits the threads of each later call, the caller's included; 0 restores the default, which is
/// every core the process may use. Results do not depend on it.
/// @throws std::invalid_argument for a negative count.
void set_num_threads(int count);

/// A further limit for the calls from this thread alone, as a worker of a cluster needs; 0 for
/// none.
void limit_own_threads(int count);

[[nodiscard]] int num_threads();

/// Runs `body(item, worker)` for each item in [0, count) on up to `workers` threads. Calls that
/// overlap in time have different values of `worker` in [0, workers), so it can index scratch
/// space. The first exception ends the loop and is rethrown. Loops may nest, and work after `fork`.
void parallel_for(Index count, int workers, Monitor& monitor,
                  const std::function<void(Index, int)>& body);

inline void parallel_for(Index count, Monitor& monitor, const std::function<void(Index)>& body) {
  parallel_for(count, num_threads(), monitor, [&](Index item, int /*worker*/) { body(item); });
}

}  // namespace graphmetry
