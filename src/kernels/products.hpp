#pragma once

#include "kernels/square.hpp"

/// Products of square matrices. Each sets `out = base + product`, where `base` may be null, for
/// zero, or `out` itself.
namespace graphmetry::kernels {

/// The product is transpose(left with its rows taken in `order`) * right. A null `order` leaves
/// the rows as they are.
void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Square& out);

/// The product is `factor` * left * (right with its rows taken in `order`).
void sparse_product(float factor, const SparseSquare& left, const Square& right, const int* order,
                    const Square* base, Square& out);

}  // namespace graphmetry::kernels
