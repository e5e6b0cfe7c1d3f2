#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace graphmetry {

/// Renumbers clusters in the order of their first members; -1 stays.
/// @returns the old number of each cluster that has a member.
inline std::vector<int> number_by_first_member(std::span<int> labels) {
  std::vector<int> numbers(labels.empty() ? 0 : std::ranges::max(labels) + 1, -1);
  std::vector<int> old;
  for (int& label : labels) {
    if (label < 0) continue;
    if (numbers[label] < 0) {
      numbers[label] = static_cast<int>(old.size());
      old.push_back(label);
    }
    label = numbers[label];
  }
  return old;
}

}  // namespace graphmetry
