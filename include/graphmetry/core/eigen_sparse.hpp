#pragma once

#include <Eigen/SparseCore>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

using EigenSparse = Eigen::SparseMatrix<double, Eigen::RowMajor, int>;

/// A view of a square matrix.
[[nodiscard]] inline Eigen::Map<const EigenSparse> as_eigen(const SparseMatrix& matrix) {
  return {matrix.rows(),        matrix.rows(),         matrix.entries(),
          matrix.starts.data(), matrix.columns.data(), matrix.values.data()};
}

/// A copy of a square matrix. For a dense one, pass `dense.sparseView()`.
[[nodiscard]] inline SparseMatrix from_eigen(const EigenSparse& matrix) {
  require(matrix.rows() == matrix.cols(), "the matrix is not square: it is ", matrix.rows(), " x ",
          matrix.cols());
  SparseMatrix copy;
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (EigenSparse::InnerIterator entry(matrix, row); entry; ++entry) {
      copy.push(entry.index(), entry.value());
    }
    copy.end_row();
  }
  return copy;
}

}  // namespace graphmetry
