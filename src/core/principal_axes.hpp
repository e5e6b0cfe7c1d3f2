#pragma once

#include <functional>

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// The `count` leading left singular vectors of a matrix, as orthonormal columns with fixed signs.
/// Past its rank, and up to its number of rows, they are arbitrary.
///
/// A block Krylov method on the Gram matrix of the shorter side, which is formed only if it is
/// small. The entries must be of moderate size, since their fourth powers occur.
[[nodiscard]] Matrix principal_axes(const Matrix& data, Index count, Monitor& monitor);

using BlockProduct = std::function<Matrix(const ConstMatrixRef&)>;

/// The same for a Gram matrix of `size` rows that is known by its products alone.
[[nodiscard]] Matrix leading_axes(const BlockProduct& times, Index size, Index count,
                                  Monitor& monitor);

}  // namespace graphmetry
