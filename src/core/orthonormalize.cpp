#include "core/orthonormalize.hpp"

#include <algorithm>
#include <cmath>

namespace graphmetry {

// By the eigenvectors of the Gram matrix (Stathopoulos and Wu), so that all work is in large
// products.
Index orthonormalize(const ConstMatrixRef& others, MatrixRef block, Monitor& monitor) {
  constexpr int kMostPasses = 4;
  // Limits on the squared share of a column that is left, and on the Gram matrix's eigenvalues.
  constexpr double kInSpan = 1e-28;
  constexpr double kDependent = 1e-14;
  // Rounding is magnified by the inverse of these losses, so beyond them a pass is repeated.
  constexpr double kSafeLoss = 1e-3;
  Index count = block.cols();
  for (int pass = 0; pass < kMostPasses && count > 0; ++pass) {
    auto columns = block.leftCols(count);
    const Matrix overlaps = inner_products(others, columns, monitor);
    subtract_tall_product(others, overlaps, columns, monitor);
    const Matrix gram = inner_products(columns, columns, monitor);
    const Eigen::ArrayXd left = gram.diagonal();
    const Eigen::ArrayXd whole = left + overlaps.colwise().squaredNorm().transpose().array();
    const Vector scales = (left > kInSpan * whole).select(left.rsqrt(), 0);
    const Eigenpairs axes = symmetric_eigenpairs(scales.asDiagonal() * gram * scales.asDiagonal());
    count = (axes.values.array() > kDependent * axes.values.maxCoeff()).count();
    const Matrix rotation = scales.asDiagonal() * axes.vectors.rightCols(count) *
                            axes.values.tail(count).cwiseSqrt().cwiseInverse().asDiagonal();
    multiply_tall(columns, rotation, block.leftCols(count), monitor);
    if (axes.values[0] > kSafeLoss && (left * axes.values[0] > kSafeLoss * kSafeLoss * whole).all())
      break;
  }
  return count;
}

void fix_signs(MatrixRef vectors) {
  // Symmetry makes entries equally large, and rounding must not choose between them.
  constexpr double kTie = 1 - 1e-5;
  Eigen::RowVectorXd largest = Eigen::RowVectorXd::Zero(vectors.cols());
  for (Index row = 0; row < vectors.rows(); ++row)
    largest = largest.cwiseMax(vectors.row(row).cwiseAbs());
  Eigen::RowVectorXd signs = Eigen::RowVectorXd::Zero(vectors.cols());
  for (Index row = vectors.rows() - 1; row >= 0; --row) {
    for (Index c = 0; c < vectors.cols(); ++c) {
      if (std::abs(vectors(row, c)) >= kTie * largest[c])
        signs[c] = std::copysign(1, vectors(row, c));
    }
  }
  vectors.array().rowwise() *= signs.array();
}

}  // namespace graphmetry
