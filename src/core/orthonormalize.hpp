#pragma once

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// Makes the columns of `block` orthonormal, and orthogonal to the orthonormal `others`. Directions
/// that are lost in rounding are dropped: the result is in the first columns, whose number is
/// returned.
Index orthonormalize(const ConstMatrixRef& others, MatrixRef block, Monitor& monitor);

/// Makes the first of the largest entries of each column positive.
void fix_signs(MatrixRef vectors);

}  // namespace graphmetry
