#pragma once

#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

struct Assembly {
  /// Joins entries at one place, in their given order.
  Combine repeated;
  /// If set, the matrix is symmetric: an entry also stands at its mirror image, and where both are
  /// given this joins them, as (row, column, a_rc, a_cr) with row < column.
  Combine mirror;
};

struct Assembled {
  SparseMatrix matrix;  ///< Canonical.
  Index one_way = 0;    ///< With `mirror`, the pairs that were given in only one direction.
};

/// A square matrix from entries in any order, which must lie within it. They are first spread over
/// buckets of rows and then sorted within the cache, since writes all over a large matrix would
/// each wait for memory.
[[nodiscard]] Assembled assemble(int size, const EntriesView& entries, const Assembly& rules,
                                 Monitor& monitor);

}  // namespace graphmetry
