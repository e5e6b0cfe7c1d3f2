#pragma once

#include "kernels/square.hpp"
#include "support.hpp"

namespace graphmetry::testing {

/// Around the widths of vectors, tiles and bands.
inline constexpr int kSizes[] = {1, 2, 3, 4, 5, 7, 8, 9, 11, 15, 16, 17, 31, 33, 49, 64, 67, 130};

[[nodiscard]] inline kernels::Square random_square(int size, Random& random, double density = 1) {
  kernels::Square matrix(size);
  for (int i = 0; i < size; ++i) {
    for (int j = 0; j < size; ++j) {
      if (random.uniform() < density) matrix[i][j] = static_cast<float>(2 * random.uniform() - 1);
    }
  }
  return matrix;
}

/// The largest difference from `expected(i, j)`, or NaN if there is one.
template <class Expected>
[[nodiscard]] double largest_error(const kernels::Square& matrix, const Expected& expected) {
  double largest = 0;
  for (int i = 0; i < matrix.size(); ++i) {
    for (int j = 0; j < matrix.size(); ++j) {
      const double error = std::abs(matrix[i][j] - expected(i, j));
      if (std::isnan(error)) return error;
      largest = std::max(largest, error);
    }
  }
  return largest;
}

}  // namespace graphmetry::testing
