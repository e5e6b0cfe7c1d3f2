#pragma once

#include "kernels/square.hpp"

/// Products of square matrices, in pieces that threads can share. Each sets `out = base + product`,
/// where `base` may be null, for zero, or `out` itself. A null `order` leaves the rows as they are.
namespace graphmetry::kernels {

/// The product is transpose(left with its rows taken in `order`) * right.
void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Range rows, Square& out);

/// The product is `factor` * left * (right with its rows taken in `order`).
void sparse_product(float factor, const SparseSquare& left, const Square& right, const int* order,
                    const Square* base, Range columns, Square& out);

/// Exchanges entries (i, j) and (j, i) for i in `rows` and all j up to i.
void transpose_in_place(Range rows, Square& matrix);

}  // namespace graphmetry::kernels
