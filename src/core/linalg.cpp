#include "graphmetry/core/linalg.hpp"

#include <cblas.h>

#include <vector>

#include "core/blocks.hpp"
#include "core/mirrored.hpp"
#include "core/serial_blas.hpp"

namespace graphmetry {
namespace {

/// With a factor this thin, BLAS spends longer on packing than a row-by-row sum takes.
constexpr Eigen::Index kThin = 3;

/// Rows of a tall matrix that one task takes.
constexpr Index kTallBlock = 512;

blasint size(Eigen::Index value) { return static_cast<blasint>(value); }

void gemm(CBLAS_TRANSPOSE left_form, const ConstMatrixRef& left, const ConstMatrixRef& right,
          double kept, MatrixRef out, double factor = 1) {
  const SerialBlas serial;
  cblas_dgemm(CblasRowMajor, left_form, CblasNoTrans, size(out.rows()), size(out.cols()),
              size(right.rows()), factor, left.data(), size(left.outerStride()), right.data(),
              size(right.outerStride()), kept, out.data(), size(out.outerStride()));
}

template <class Add>
Matrix sum_over_rows(const ConstMatrixRef& left, const ConstMatrixRef& right, Monitor& monitor,
                     const Add& add) {
  // Each block keeps a sum of its own, and together they must not outgrow the factors.
  const Index block = std::max({4 * kTallBlock, left.cols(), right.cols()});
  const SerialBlas serial;
  std::vector<Matrix> sums(count_blocks(left.rows(), block));
  parallel_blocks(left.rows(), block, monitor, [&](Index begin, Index end) {
    Matrix& sum = sums[begin / block];
    sum.setZero(left.cols(), right.cols());
    add(left.middleRows(begin, end - begin), right.middleRows(begin, end - begin), sum);
  });
  Matrix total = Matrix::Zero(left.cols(), right.cols());
  for (const Matrix& sum : sums) total += sum;
  return total;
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

void add_upper_gram(const ConstMatrixRef& tall, MatrixRef out) {
  const SerialBlas serial;
  cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, size(tall.cols()), size(tall.rows()), 1,
              tall.data(), size(tall.outerStride()), 1, out.data(), size(out.outerStride()));
}

void multiply_by_transposed(const ConstMatrixRef& left, const ConstMatrixRef& right,
                            MatrixRef out) {
  if (right.rows() <= kThin || left.rows() == 1) {
    for (Index i = 0; i < out.rows(); ++i) {
      for (Index j = 0; j < out.cols(); ++j) out(i, j) = left.row(i).dot(right.row(j));
    }
    return;
  }
  const SerialBlas serial;
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size(out.rows()), size(out.cols()),
              size(left.cols()), 1, left.data(), size(left.outerStride()), right.data(),
              size(right.outerStride()), 0, out.data(), size(out.outerStride()));
}

void multiply_by_transposed(const ConstFloatMatrixRef& left, const ConstFloatMatrixRef& right,
                            Eigen::Ref<FloatMatrix> out) {
  const SerialBlas serial;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, size(out.rows()), size(out.cols()),
              size(left.cols()), 1, left.data(), size(left.outerStride()), right.data(),
              size(right.outerStride()), 0, out.data(), size(out.outerStride()));
}

void multiply_tall(const ConstMatrixRef& tall, const ConstMatrixRef& right, MatrixRef out,
                   Monitor& monitor) {
  const SerialBlas serial;
  parallel_blocks(tall.rows(), kTallBlock, monitor, [&](Index begin, Index end) {
    Matrix product(end - begin, out.cols());
    multiply(tall.middleRows(begin, end - begin), right, product);
    out.middleRows(begin, end - begin) = product;
  });
}

void subtract_tall_product(const ConstMatrixRef& tall, const ConstMatrixRef& right, MatrixRef out,
                           Monitor& monitor) {
  if (right.size() == 0) return;
  const SerialBlas serial;
  parallel_blocks(tall.rows(), kTallBlock, monitor, [&](Index begin, Index end) {
    gemm(CblasNoTrans, tall.middleRows(begin, end - begin), right, 1,
         out.middleRows(begin, end - begin), -1);
  });
}

Matrix inner_products(const ConstMatrixRef& left, const ConstMatrixRef& right, Monitor& monitor) {
  return sum_over_rows(left, right, monitor, add_transposed_product);
}

Matrix gram_matrix(const ConstMatrixRef& tall, Monitor& monitor) {
  return mirrored(sum_over_rows(tall, tall, monitor,
                                [](const ConstMatrixRef& rows, const ConstMatrixRef&,
                                   const MatrixRef& sum) { add_upper_gram(rows, sum); }));
}

}  // namespace graphmetry
