#pragma once

#include <algorithm>
#include <optional>
#include <utility>

namespace graphmetry {

/// The first pair i < j for which `test(i, j)` holds. Pairs come in tiles, so that both (i, j) and
/// (j, i) of a large matrix stay in cache.
template <class Test>
[[gnu::always_inline]] inline std::optional<std::pair<int, int>> find_node_pair(int size,
                                                                                const Test& test) {
  constexpr int kTile = 32;
  for (int top = 0; top < size; top += kTile) {
    for (int left = top; left < size; left += kTile) {
      const int right = std::min(size, left + kTile);
      for (int i = top; i < std::min(size, top + kTile); ++i) {
        for (int j = std::max(left, i + 1); j < right; ++j) {
          if (test(i, j)) return std::pair(i, j);
        }
      }
    }
  }
  return std::nullopt;
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_node_pair(int size, const Visit& visit) {
  find_node_pair(size, [&](int i, int j) {
    visit(i, j);
    return false;
  });
}

}  // namespace graphmetry
