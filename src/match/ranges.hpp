#pragma once

#include <algorithm>

#include "graphmetry/core/threads.hpp"
#include "kernels/square.hpp"

namespace graphmetry {

inline constexpr int kRangeLength = 128;

/// Smaller matrices are not worth a second thread.
[[nodiscard]] constexpr int range_count(int size) {
  return size < 3 * kRangeLength ? 1 : (size + kRangeLength - 1) / kRangeLength;
}

/// Calls `body(range)` for fixed ranges that cover [0, size), in parallel if there are several.
template <class Body>
void for_each_range(int size, Monitor& monitor, const Body& body) {
  if (range_count(size) == 1) {
    body(kernels::Range{0, size});
    monitor.poll(Index{size} * size);
    return;
  }
  parallel_for(range_count(size), monitor, [&](Index piece) {
    const int begin = static_cast<int>(piece) * kRangeLength;
    body(kernels::Range{begin, std::min(size, begin + kRangeLength)});
  });
}

}  // namespace graphmetry
