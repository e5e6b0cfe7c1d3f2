#pragma once

#include <algorithm>

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// The symmetric matrix with this upper triangle. Eigen's own copy walks down whole columns, which
/// at a size such as 512 all fall in the same few cache sets.
[[nodiscard]] inline Matrix mirrored(Matrix upper) {
  constexpr Index kBand = 8;
  for (Index top = 0; top < upper.rows(); top += kBand) {
    for (Index j = top + 1; j < upper.cols(); ++j) {
      for (Index i = top; i < std::min(j, top + kBand); ++i) upper(j, i) = upper(i, j);
    }
  }
  return upper;
}

}  // namespace graphmetry
