#pragma once

#include "graphmetry/core/types.hpp"

/// One point's features, from its products with `count` frequencies or landmarks.
namespace graphmetry::kernels {

/// The row holds phases in turns, and becomes `scale` times their cosines and then their sines.
void waves(double scale, Index count, double* row);

/// `row = exp(min(0, row + offsets + shift))`.
void exponentials(const double* offsets, double shift, Index count, double* row);

/// `row = exp(-|point - landmark|_1)`, for the landmarks in the columns of a row-major matrix.
void laplacian_row(const double* point, Index dimensions, const double* landmarks, Index count,
                   double* row);

/// The places of the `wanted` largest of `row + offsets`, largest first; and those sums.
void largest_sums(const double* row, const double* offsets, Index count, Index wanted, int* places,
                  double* sums);

/// Lists the places of the values that are not 0, in rising order.
/// @returns their number.
Index nonzero_places(const double* row, Index count, int* places);

}  // namespace graphmetry::kernels
