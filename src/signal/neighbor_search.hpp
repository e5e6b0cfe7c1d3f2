#pragma once

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/sparse.hpp"

// Row i of a result holds the neighbours of point i, in no order, with their squared distances. The
// coordinates must be small enough for those to be finite in single precision.

namespace graphmetry {

[[nodiscard]] SparseMatrix nearest_neighbors(const Matrix& points, int k, Monitor& monitor);

/// @throws std::invalid_argument as soon as it has found more than `max_edges` pairs.
[[nodiscard]] SparseMatrix neighbors_within(const Matrix& points, double radius, Index max_edges,
                                            Monitor& monitor);

}  // namespace graphmetry
