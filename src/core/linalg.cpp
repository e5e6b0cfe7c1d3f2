#include "graphmetry/core/linalg.hpp"

#include <cblas.h>

#include "core/serial_blas.hpp"

namespace graphmetry {
namespace {

/// With a factor this thin, BLAS spends longer on packing than a row-by-row sum takes.
constexpr Eigen::Index kThin = 3;

void gemm(CBLAS_TRANSPOSE left_form, const ConstMatrixRef& left, const ConstMatrixRef& right,
          double kept, MatrixRef& out) {
  const auto size = [](Eigen::Index value) { return static_cast<blasint>(value); };
  const SerialBlas serial;
  cblas_dgemm(CblasRowMajor, left_form, CblasNoTrans, size(out.rows()), size(out.cols()),
              size(right.rows()), 1.0, left.data(), size(left.outerStride()), right.data(),
              size(right.outerStride()), kept, out.data(), size(out.outerStride()));
}

}  // namespace

void multiply(const ConstMatrixRef& left, const ConstMatrixRef& right, MatrixRef out) {
  if (out.size() == 0 || left.cols() == 0) {
    out.setZero();
  } else if (left.cols() > kThin) {
    gemm(CblasNoTrans, left, right, 0.0, out);
  } else {
    for (Eigen::Index i = 0; i < out.rows(); ++i) {
      out.row(i) = left(i, 0) * right.row(0);
      for (Eigen::Index k = 1; k < left.cols(); ++k) out.row(i) += left(i, k) * right.row(k);
    }
  }
}

void add_transposed_product(const ConstMatrixRef& left, const ConstMatrixRef& right,
                            MatrixRef out) {
  if (out.size() == 0 || left.rows() == 0) return;
  if (left.cols() > kThin) {
    gemm(CblasTrans, left, right, 1.0, out);
    return;
  }
  for (Eigen::Index k = 0; k < left.rows(); ++k) {
    for (Eigen::Index i = 0; i < out.rows(); ++i) out.row(i) += left(k, i) * right.row(k);
  }
}

}  // namespace graphmetry
