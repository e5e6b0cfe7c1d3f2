#pragma once

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {

/// One from each of `count` equal runs of the points, or all if they are fewer, in random order.
[[nodiscard]] inline Matrix sample_points(const ConstMatrixRef& points, Index count,
                                          Random random) {
  std::vector<int> rows(std::min(count, points.rows()));
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const auto first = static_cast<int>(k * points.rows() / std::ssize(rows));
    rows[k] =
        first + random.below(static_cast<int>((k + 1) * points.rows() / std::ssize(rows)) - first);
  }
  random.shuffle(rows);
  return points(rows, Eigen::all);
}

}  // namespace graphmetry
