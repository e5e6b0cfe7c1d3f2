#pragma once

#include <optional>

#include "graphmetry/core/linalg.hpp"

// By LAPACK's Cholesky factor, on the calling thread. Only the upper triangle is read.

namespace graphmetry {

/// The upper triangular W with `transpose(W) * matrix * W = I`, if the matrix is positive definite.
[[nodiscard]] std::optional<Matrix> inverse_factor(Matrix matrix);

/// @throws std::runtime_error if the matrix is not positive definite.
[[nodiscard]] Matrix solve_positive(Matrix matrix, const Matrix& right_sides);

/// @throws std::runtime_error likewise.
[[nodiscard]] Matrix invert_positive(Matrix matrix);

}  // namespace graphmetry
