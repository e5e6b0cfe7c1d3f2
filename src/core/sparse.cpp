#include "graphmetry/core/sparse.hpp"

#include <algorithm>
#include <utility>

#include "core/blocks.hpp"
#include "core/merge_rows.hpp"
#include "graphmetry/core/error.hpp"

namespace graphmetry {
namespace {

void check_entries(Index entries) {
  require(entries <= kMaxSparseSize, "a sparse matrix would have ", entries,
          " entries or more; the limit is ", kMaxSparseSize);
}

/// Closes the gaps that are left when each row keeps only its first `lengths[row]` entries.
void shorten_rows(SparseMatrix& matrix, std::span<const int> lengths) {
  int kept = 0;
  for (int row = 0; row < matrix.rows(); ++row) {
    const int from = std::exchange(matrix.starts[row], kept);
    if (from != kept) {
      std::copy_n(matrix.columns.begin() + from, lengths[row], matrix.columns.begin() + kept);
      std::copy_n(matrix.values.begin() + from, lengths[row], matrix.values.begin() + kept);
    }
    kept += lengths[row];
  }
  matrix.starts.back() = kept;
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
}

bool is_canonical_row(const SparseMatrix& matrix, Index row) {
  int previous = -1;
  bool canonical = true;
  matrix.for_row(row, [&](int column, double value) {
    canonical &= column > previous && value != 0;
    previous = column;
  });
  return canonical;
}

}  // namespace

void SparseMatrix::end_row() {
  check_entries(std::ssize(columns));
  starts.push_back(static_cast<int>(columns.size()));
}

SparseMatrix with_row_lengths(std::span<const int> lengths) {
  SparseMatrix matrix;
  matrix.starts.resize(lengths.size() + 1);
  Index total = 0;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    total += lengths[row];
    matrix.starts[row + 1] = static_cast<int>(total);
  }
  check_entries(total);
  matrix.columns.resize(total);
  matrix.values.resize(total);
  return matrix;
}

SparseMatrix group_by_row(int rows, const SparseEntries& entries) {
  check_entries(std::ssize(entries.rows));
  Buffer<int> next(rows, 0);
  for (const int row : entries.rows) ++next[row];
  SparseMatrix matrix = with_row_lengths(next);
  std::copy_n(matrix.starts.begin(), rows, next.begin());
  for (std::size_t e = 0; e < entries.rows.size(); ++e) {
    const int place = next[entries.rows[e]]++;
    matrix.columns[place] = entries.columns[e];
    matrix.values[place] = entries.values[e];
  }
  return matrix;
}

void make_canonical(SparseMatrix& matrix, Monitor& monitor) {
  Buffer<int> lengths(matrix.rows());
  const Index block = rows_per_block(matrix.rows(), matrix.entries());
  parallel_blocks(matrix.rows(), block, monitor, [&](Index begin, Index end) {
    std::vector<std::pair<int, double>> sorted;
    for (auto row = static_cast<int>(begin); row < end; ++row) {
      lengths[row] = matrix.length(row);
      if (is_canonical_row(matrix, row)) continue;
      sorted.clear();
      matrix.for_row(row, [&](int column, double value) { sorted.emplace_back(column, value); });
      std::ranges::sort(sorted, [](const auto& a, const auto& b) { return a.first < b.first; });
      int place = matrix.starts[row];
      for (std::size_t e = 0; e < sorted.size();) {
        auto [column, value] = sorted[e];
        for (++e; e < sorted.size() && sorted[e].first == column; ++e) {
          value += sorted[e].second;
        }
        matrix.columns[place] = column;
        matrix.values[place] = value;
        if (value != 0) ++place;
      }
      lengths[row] = place - matrix.starts[row];
    }
  });
  shorten_rows(matrix, lengths);
}

SparseMatrix transposed(const SparseMatrix& matrix, Monitor& monitor) {
  const int n = matrix.rows();
  Buffer<int> next(n, 0);
  for (const int column : matrix.columns) ++next[column];
  SparseMatrix result = with_row_lengths(next);
  std::copy_n(result.starts.begin(), n, next.begin());
  for (int row = 0; row < n; ++row) {
    monitor.poll(matrix.length(row));
    matrix.for_row(row, [&](int column, double value) {
      const int place = next[column]++;
      result.columns[place] = row;
      result.values[place] = value;
    });
  }
  return result;
}

SparseMatrix symmetrized(const SparseMatrix& matrix, const Combine& combine, Monitor& monitor) {
  const SparseMatrix other = transposed(matrix, monitor);
  const Index block = rows_per_block(matrix.rows(), matrix.entries());
  Buffer<int> lengths(matrix.rows(), 0);
  const auto count = [&](int row) {
    merge_rows(matrix, row, other, row, [&](int, double, double) { ++lengths[row]; });
  };
  parallel_rows(matrix.rows(), monitor, count, block);
  SparseMatrix result = with_row_lengths(lengths);
  const auto fill = [&](int row) {
    int place = result.starts[row];
    merge_rows(matrix, row, other, row, [&](int column, double own, double mirror) {
      double value = own;
      if (row < column) value = combine(row, column, own, mirror);
      if (row > column) value = combine(column, row, mirror, own);
      result.columns[place] = column;
      result.values[place] = value;
      if (value != 0) ++place;
    });
    lengths[row] = place - result.starts[row];
  };
  parallel_rows(matrix.rows(), monitor, fill, block);
  shorten_rows(result, lengths);
  return result;
}

SparseMatrix mirrored(const SparseMatrix& matrix, Monitor& monitor) {
  return symmetrized(matrix, [](int, int, double a, double b) { return a + b; }, monitor);
}

}  // namespace graphmetry
