#pragma once

#include <algorithm>

#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

/// Calls `visit(column, a, b)` for each column in either of two sorted rows, with 0 for an absence.
template <class Visit>
void merge_rows(const SparseMatrix& a, int row_a, const SparseMatrix& b, int row_b,
                const Visit& visit) {
  constexpr int kEnd = std::numeric_limits<int>::max();
  int e = a.starts[row_a];
  int f = b.starts[row_b];
  while (e < a.starts[row_a + 1] || f < b.starts[row_b + 1]) {
    const int in_a = e < a.starts[row_a + 1] ? a.columns[e] : kEnd;
    const int in_b = f < b.starts[row_b + 1] ? b.columns[f] : kEnd;
    const double first = in_a <= in_b ? a.values[e++] : 0;
    const double second = in_b <= in_a ? b.values[f++] : 0;
    visit(std::min(in_a, in_b), first, second);
  }
}

}  // namespace graphmetry
