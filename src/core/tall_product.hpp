#pragma once

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// `multiply_tall` into a new matrix.
[[nodiscard]] inline Matrix tall_product(const ConstMatrixRef& tall, const ConstMatrixRef& right,
                                         Monitor& monitor) {
  Matrix out(tall.rows(), right.cols());
  multiply_tall(tall, right, out, monitor);
  return out;
}

}  // namespace graphmetry
