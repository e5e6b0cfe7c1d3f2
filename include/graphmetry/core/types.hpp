#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace graphmetry {

using Index = std::ptrdiff_t;

/// `p` lays graph `b` over graph `a`: node `p[i]` of `b` takes the place of node `i` of `a`.
using Permutation = std::vector<int>;

[[nodiscard]] inline Permutation identity_permutation(int size) {
  Permutation p(size);
  std::ranges::iota(p, 0);
  return p;
}

[[nodiscard]] inline bool is_identity(std::span<const int> p) {
  for (int i = 0; i < std::ssize(p); ++i) {
    if (p[i] != i) return false;
  }
  return true;
}

[[nodiscard]] inline Permutation inverse(std::span<const int> p) {
  Permutation q(p.size());
  for (int i = 0; i < std::ssize(p); ++i) q[p[i]] = i;
  return q;
}

/// The permutation `i -> first[second[i]]`: reordering by `first` and then by `second`.
[[nodiscard]] inline Permutation compose(std::span<const int> first, std::span<const int> second) {
  Permutation p(second.size());
  for (int i = 0; i < std::ssize(second); ++i) p[i] = first[second[i]];
  return p;
}

}  // namespace graphmetry
