#pragma once

#include <algorithm>
#include <functional>

#include "graphmetry/core/threads.hpp"

namespace graphmetry {

[[nodiscard]] constexpr Index count_blocks(Index size, Index block) {
  return (size + block - 1) / block;
}

/// Rows in a block of a loop that spends some tens of nanoseconds on each.
inline constexpr Index kRowBlock = 4096;

/// Runs `body(begin, end)` on consecutive blocks of [0, size), in parallel. The blocks do not
/// depend on the threads, so neither does a sum that is taken block by block.
inline void parallel_blocks(Index size, Index block, Monitor& monitor,
                            const std::function<void(Index, Index)>& body) {
  parallel_for(count_blocks(size, block), monitor,
               [&](Index item) { body(item * block, std::min(size, (item + 1) * block)); });
}

/// Runs `body(row)` for each row in [0, rows), in parallel.
template <class Body>
void parallel_rows(Index rows, Monitor& monitor, const Body& body, Index block = kRowBlock) {
  parallel_blocks(rows, block, monitor, [&](Index begin, Index end) {
    for (auto row = static_cast<int>(begin); row < end; ++row) body(row);
  });
}

/// The `block` for rows that take `total` simple operations together.
[[nodiscard]] constexpr Index rows_per_block(Index rows, Index total) {
  constexpr Index kOperations = 32768;
  return std::max<Index>(1, kOperations * rows / (total + rows + 1));
}

}  // namespace graphmetry
