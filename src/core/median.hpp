#pragma once

#include <algorithm>
#include <vector>

namespace graphmetry {

/// The upper one of two middle values. There must be a value.
[[nodiscard]] inline double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace graphmetry
