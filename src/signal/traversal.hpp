#pragma once

#include <cstdint>

#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

/// Appends `root` and the nodes that it reaches to `queue`, breadth first, and marks them. Nodes
/// that are marked already are not entered. `found(node, entry)` is told the edge that led to each.
template <class Found>
void breadth_first(const SparseMatrix& pattern, int root, std::vector<std::uint8_t>& marked,
                   std::vector<int>& queue, Monitor& monitor, const Found& found) {
  // The queue tells which rows come next, so the waits for them can overlap.
  constexpr std::size_t kAhead = 8;
  marked[root] = 1;
  queue.push_back(root);
  for (std::size_t next = queue.size() - 1; next < queue.size(); ++next) {
    if (next + 2 * kAhead < queue.size()) {
      __builtin_prefetch(&pattern.starts[queue[next + 2 * kAhead]]);
      __builtin_prefetch(pattern.columns.data() + pattern.starts[queue[next + kAhead]]);
    }
    const int node = queue[next];
    if (next % 1024 == 1023) monitor.poll();
    for (int e = pattern.starts[node], end = pattern.starts[node + 1]; e < end; ++e) {
      const int other = pattern.columns[e];
      if (marked[other] != 0) continue;
      marked[other] = 1;
      queue.push_back(other);
      found(node, e);
    }
  }
}

inline void breadth_first(const SparseMatrix& pattern, int root, std::vector<std::uint8_t>& marked,
                          std::vector<int>& queue, Monitor& monitor) {
  breadth_first(pattern, root, marked, queue, monitor, [](int, int) {});
}

/// Sets of nodes that can be joined. A set's representative is its lowest node.
class DisjointSets {
 public:
  explicit DisjointSets(int size) : parents_(identity_permutation(size)) {}

  int find(int node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  /// False if they were in one set already.
  bool join(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace graphmetry
