#include "graphmetry/core/sparse.hpp"

#include <algorithm>
#include <array>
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

/// Groups entries by row, in their order. `each(visit)` calls `visit(row, column, value)` for all.
/// Scattered writes wait for memory, so each thread reads everything and writes only its own rows.
template <class Each>
SparseMatrix scatter_by_row(int rows, std::span<const int> row_of, const Each& each) {
  constexpr Index kEntriesPerThread = 1 << 18;
  constexpr Index kAhead = 16;
  Buffer<int> next(rows, 0);
  for (const int row : row_of) ++next[row];
  SparseMatrix matrix = with_row_lengths(next);
  std::copy_n(matrix.starts.begin(), rows, next.begin());
  const Index parts =
      std::clamp<Index>(matrix.entries() / kEntriesPerThread, 1, std::min(num_threads(), 8));
  Monitor monitor;
  parallel_for(parts, monitor, [&](Index part) {
    const auto row_at = [&](Index share) {
      return std::lower_bound(matrix.starts.begin(), matrix.starts.end(),
                              matrix.entries() * share / parts) -
             matrix.starts.begin();
    };
    const Index first = row_at(part);
    const auto count = static_cast<std::size_t>(row_at(part + 1) - first);
    // Own entries are collected without a branch, and then written with their places fetched ahead.
    struct Entry {
      int row, column;
      double value;
    };
    std::array<Entry, 1024> batch;
    Index size = 0;
    const auto flush = [&] {
      for (Index k = 0; k < size; ++k) batch[k].row = next[batch[k].row]++;
      for (Index k = 0; k < size; ++k) {
        const int ahead = batch[std::min(k + kAhead, size - 1)].row;
        __builtin_prefetch(&matrix.columns[ahead], 1);
        __builtin_prefetch(&matrix.values[ahead], 1);
        matrix.columns[batch[k].row] = batch[k].column;
        matrix.values[batch[k].row] = batch[k].value;
      }
      size = 0;
    };
    each([&](int row, int column, double value) {
      batch[size] = {row, column, value};
      size += static_cast<std::size_t>(row - first) < count;
      if (size == std::ssize(batch)) flush();
    });
    flush();
  });
  return matrix;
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
  return scatter_by_row(rows, entries.rows, [&](const auto& visit) {
    for (std::size_t e = 0; e < entries.rows.size(); ++e)
      visit(entries.rows[e], entries.columns[e], entries.values[e]);
  });
}

void make_canonical(SparseMatrix& matrix, Monitor& monitor, const Combine& repeated) {
  Buffer<int> lengths(matrix.rows());
  const Index block = rows_per_block(matrix.rows(), matrix.entries());
  parallel_blocks(matrix.rows(), block, monitor, [&](Index begin, Index end) {
    std::vector<std::pair<int, double>> sorted;
    for (auto row = static_cast<int>(begin); row < end; ++row) {
      lengths[row] = matrix.length(row);
      if (is_canonical_row(matrix, row)) continue;
      sorted.clear();
      matrix.for_row(row, [&](int column, double value) { sorted.emplace_back(column, value); });
      std::sort(sorted.begin(), sorted.end(),
                [](const auto& a, const auto& b) { return a.first < b.first; });
      int place = matrix.starts[row];
      for (std::size_t e = 0; e < sorted.size();) {
        auto [column, value] = sorted[e];
        for (++e; e < sorted.size() && sorted[e].first == column; ++e) {
          value =
              repeated ? repeated(row, column, value, sorted[e].second) : value + sorted[e].second;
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
  monitor.poll();
  return scatter_by_row(matrix.rows(), matrix.columns, [&](const auto& visit) {
    for (int row = 0; row < matrix.rows(); ++row) {
      matrix.for_row(row, [&](int column, double value) { visit(column, row, value); });
    }
  });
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
  return symmetrized(
      matrix, [](int, int, double a, double b) { return a + b; }, monitor);
}

}  // namespace graphmetry
