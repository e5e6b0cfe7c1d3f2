#pragma once

#include <functional>
#include <limits>
#include <span>

#include "graphmetry/core/memory.hpp"
#include "graphmetry/core/progress.hpp"
#include "graphmetry/core/types.hpp"

namespace graphmetry {

/// The most rows, and the most entries, of a sparse matrix.
inline constexpr Index kMaxSparseSize = std::numeric_limits<int>::max() - 64;

/// Compressed sparse rows: row `i` holds the entries `starts[i]` to `starts[i + 1] - 1`.
/// `eigen_sparse.hpp` converts from and to Eigen's type.
struct SparseMatrix {
  Buffer<int> starts{0};
  Buffer<int> columns;
  Buffer<double> values;

  [[nodiscard]] int rows() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] Index entries() const { return starts.back(); }
  [[nodiscard]] int length(Index row) const { return starts[row + 1] - starts[row]; }

  /// Calls `visit(column, value)` for each entry of a row.
  template <class Visit>
  void for_row(Index row, const Visit& visit) const {
    for (int e = starts[row], end = starts[row + 1]; e < end; ++e) visit(columns[e], values[e]);
  }

  void push(int column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }

  /// Closes the row that `push` has added to.
  void end_row();
};

/// Entries in any order, perhaps repeated.
struct EntriesView {
  std::span<const int> rows;
  std::span<const int> columns;
  std::span<const double> values;
};

struct SparseEntries {
  Buffer<int> rows;
  Buffer<int> columns;
  Buffer<double> values;

  void add(int row, int column, double value = 1) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }

  [[nodiscard]] EntriesView view() const { return {rows, columns, values}; }
};

/// Joins two values at one place, given as (row, column, first, second).
using Combine = std::function<double(int, int, double, double)>;

/// A matrix with room for rows of the given lengths, and its entries not yet set.
/// @throws std::invalid_argument above `kMaxSparseSize` entries.
[[nodiscard]] SparseMatrix with_row_lengths(std::span<const int> lengths);

/// The entries by row, in their given order within each. Rows must lie in [0, rows).
[[nodiscard]] SparseMatrix group_by_row(int rows, const SparseEntries& entries);

/// Sorts each row by column, adds up repeated entries and drops zeros.
void make_canonical(SparseMatrix& matrix, Monitor& monitor);

/// Of a square matrix. Its rows come out sorted.
[[nodiscard]] SparseMatrix transposed(const SparseMatrix& matrix, Monitor& monitor);

/// The symmetric matrix of `combine(i, j, a_ij, a_ji)` for i < j, wherever either is present, with
/// the diagonal unchanged. The matrix must be square and canonical, and so is the result.
[[nodiscard]] SparseMatrix symmetrized(const SparseMatrix& matrix, const Combine& combine,
                                       Monitor& monitor);

/// The same with each entry's mirror image, for a matrix that holds each pair at most once.
[[nodiscard]] SparseMatrix mirrored(const SparseMatrix& matrix, Monitor& monitor);

}  // namespace graphmetry
