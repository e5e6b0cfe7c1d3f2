#include "graphmetry/learn/features.hpp"

#include <algorithm>

#include "graphmetry/core/error.hpp"

namespace graphmetry {

Features::Features(const Eigen::Map<const Matrix>& values)
    : rows_(values.rows()), columns_(static_cast<int>(values.cols())), dense_(values.data()) {
  const Index most = values.size() / 16;
  for (Index row = 0; row < rows_; ++row) {
    for_row(row, [&](int column, double value) { sparse_.push(column, value); });
    sparse_.end_row();
    if (sparse_.entries() > std::min(most, 4096 + 2 * (row + 1) * columns_ / 16)) {
      sparse_ = {};
      return;
    }
  }
  dense_ = nullptr;
}

Features::Features(SparseMatrix values, int columns)
    : rows_(values.rows()), columns_(columns), sparse_(std::move(values)) {
  require(rows_ >= 0 && sparse_.starts[0] == 0 && std::ranges::is_sorted(sparse_.starts) &&
              sparse_.entries() == std::ssize(sparse_.columns) &&
              sparse_.columns.size() == sparse_.values.size() &&
              std::ranges::all_of(sparse_.columns, [&](int c) { return c >= 0 && c < columns; }),
          "the features are not a valid sparse matrix");
  Monitor monitor;
  make_canonical(sparse_, monitor);
}

}  // namespace graphmetry
