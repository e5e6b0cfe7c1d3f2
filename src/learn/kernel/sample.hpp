#pragma once

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {

/// One from each of `count` equal runs of the points, or all if they are fewer, in random order.
[[nodiscard]] inline std::vector<int> sample_rows(Index points, Index count, Random random) {
  std::vector<int> rows(std::min(count, points));
  for (Index k = 0; k < std::ssize(rows); ++k) {
    const auto first = static_cast<int>(k * points / std::ssize(rows));
    rows[k] = first + random.below(static_cast<int>((k + 1) * points / std::ssize(rows)) - first);
  }
  random.shuffle(rows);
  return rows;
}

[[nodiscard]] inline Matrix sample_points(const ConstMatrixRef& points, Index count,
                                          Random random) {
  return points(sample_rows(points.rows(), count, random), Eigen::indexing::all);
}

}  // namespace graphmetry
