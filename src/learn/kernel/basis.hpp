#pragma once

#include <functional>

#include "graphmetry/learn/kernel_features.hpp"

namespace graphmetry {

/// The basis at the points from `first` on. The callee may change it.
using BasisBlock = std::function<void(Index first, MatrixRef values)>;

/// In parallel.
/// @throws std::invalid_argument unless the points are finite and fit the basis.
void for_basis_blocks(const KernelBasis& basis, const ConstMatrixRef& points, Monitor& monitor,
                      const BasisBlock& body);

/// The total of what `body(first, values, sum)` adds to matrices of the given shape, in an order
/// that does not depend on the threads.
[[nodiscard]] Matrix sum_basis_blocks(const KernelBasis& basis, const ConstMatrixRef& points,
                                      Index rows, Index columns, Monitor& monitor,
                                      const std::function<void(Index, MatrixRef, Matrix&)>& body);

/// `basis * coefficients`, for each block.
void for_combinations(const KernelBasis& basis, const Matrix& coefficients,
                      const ConstMatrixRef& points, Monitor& monitor, const BasisBlock& body);

/// The sum of each function over the points.
[[nodiscard]] Vector basis_sums(const KernelBasis& basis, const ConstMatrixRef& points,
                                Monitor& monitor);

/// The upper triangle of `sum += transpose(values) * values`.
void add_basis_gram(const KernelBasis& basis, const ConstMatrixRef& values, MatrixRef sum);

void check_points(const ConstMatrixRef& points, Index first = 0);
void check_signals_at(const ConstMatrixRef& points, const ConstMatrixRef& signals);

}  // namespace graphmetry
