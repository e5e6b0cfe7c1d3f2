#pragma once

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

/// A row of numbers for each node or point. Dense and sparse ones give the same results.
class Features {
 public:
  /// None: a network then goes by each node's number of neighbours and degree.
  Features() = default;
  /// It borrows the values, unless nearly all are 0.
  explicit Features(const Eigen::Map<const Matrix>& values);
  explicit Features(const Matrix& values)
      : Features(Eigen::Map<const Matrix>(values.data(), values.rows(), values.cols())) {}
  explicit Features(Matrix&&) = delete;
  /// Repeated entries add up.
  /// @throws std::invalid_argument for a malformed matrix.
  Features(SparseMatrix values, int columns);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }

  /// Calls `visit(column, value)` for each value of a row that is not 0, in order.
  template <class Visit>
  void for_row(Index row, const Visit& visit) const {
    if (dense_ == nullptr) return columns_ > 0 ? sparse_.for_row(row, visit) : void();
    for (int column = 0; column < columns_; ++column) {
      if (const double value = dense_[row * columns_ + column]; value != 0) visit(column, value);
    }
  }

 private:
  Index rows_ = 0;
  int columns_ = 0;
  const double* dense_ = nullptr;
  SparseMatrix sparse_;
};

}  // namespace graphmetry
