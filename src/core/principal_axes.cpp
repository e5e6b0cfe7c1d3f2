#include "core/principal_axes.hpp"

#include <algorithm>

#include "core/orthonormalize.hpp"
#include "core/tall_product.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {
namespace {

/// Up to this size a Gram matrix costs less than the products that it saves.
constexpr Index kMostGramRows = 2000;
constexpr Index kDenseRows = 60;
/// Limit on a residual, as a part of the largest eigenvalue.
constexpr double kTolerance = 1e-10;
/// Only eigenvalues that lie too close together to matter need more.
constexpr int kMostRestarts = 100;

Matrix leading_columns(const Eigenpairs& pairs, Index count) {
  return pairs.vectors.rightCols(count).rowwise().reverse();
}

/// Makes `count` columns from `used` on orthonormal to all before them, with random ones for any
/// that hold nothing new.
void extend_basis(Matrix& basis, Index used, Index count, Random& random, Monitor& monitor) {
  for (const Index end = used + count;;) {
    // Twice, since each block would otherwise magnify the errors of those before it.
    const Index found =
        orthonormalize(basis.leftCols(used), basis.middleCols(used, end - used), monitor);
    used += orthonormalize(basis.leftCols(used), basis.middleCols(used, found), monitor);
    if (used == end) return;
    for (Index row = 0; row < basis.rows(); ++row) {
      for (Index c = used; c < end; ++c) basis(row, c) = random.uniform() - 0.5;
    }
  }
}

Index block_width(Index count) { return count + 3; }
Index basis_width(Index count) { return std::max<Index>(4 * block_width(count), 48); }

/// Block Lanczos with full orthogonalisation and thick restarts.
Matrix leading_eigenvectors(const BlockProduct& times, Index size, Index count, Monitor& monitor) {
  const Index block = block_width(count);
  const Index capacity = basis_width(count);
  Random random(0);
  Matrix basis = Matrix::Zero(size, capacity);
  Matrix images(size, capacity);
  Index used = 0;
  for (int restart = 0;; ++restart) {
    for (const Index first = used; used + block <= capacity; used += block) {
      if (used > first) basis.middleCols(used, block) = images.middleCols(used - block, block);
      extend_basis(basis, used, block, random, monitor);
      images.middleCols(used, block) = times(basis.middleCols(used, block));
    }
    const Eigenpairs pairs =
        symmetric_eigenpairs(inner_products(basis.leftCols(used), images.leftCols(used), monitor));
    const Index kept = capacity / 2;
    const Matrix rotation = leading_columns(pairs, kept);
    multiply_tall(basis.leftCols(used), rotation, basis.leftCols(kept), monitor);
    multiply_tall(images.leftCols(used), rotation, images.leftCols(kept), monitor);
    used = kept;
    basis.middleCols(used, block) =
        images.leftCols(block) -
        basis.leftCols(block) * pairs.values.tail(block).reverse().asDiagonal();
    const double worst = basis.middleCols(used, count).colwise().norm().maxCoeff();
    if (worst <= kTolerance * pairs.values.maxCoeff() || restart == kMostRestarts) {
      return basis.leftCols(count);
    }
  }
}

/// The leading right singular vectors of a matrix with at least as many rows as columns.
Matrix right_axes(const Matrix& tall, Index count, Monitor& monitor) {
  const Index size = tall.cols();
  if (size <= kDenseRows + basis_width(count)) {
    return leading_columns(symmetric_eigenpairs(gram_matrix(tall, monitor)), count);
  }
  const Matrix gram = size <= kMostGramRows ? gram_matrix(tall, monitor) : Matrix();
  const BlockProduct times = [&](const ConstMatrixRef& block) {
    return gram.size() > 0 ? tall_product(gram, block, monitor)
                           : inner_products(tall, tall_product(tall, block, monitor), monitor);
  };
  return leading_eigenvectors(times, size, count, monitor);
}

}  // namespace

Matrix leading_axes(const BlockProduct& times, Index size, Index count, Monitor& monitor) {
  Matrix axes =
      size <= kDenseRows + basis_width(count)
          ? leading_columns(symmetric_eigenpairs(times(Matrix::Identity(size, size))), count)
          : leading_eigenvectors(times, size, count, monitor);
  fix_signs(axes);
  return axes;
}

Matrix principal_axes(const Matrix& data, Index count, Monitor& monitor) {
  Matrix axes = Matrix::Zero(data.rows(), count);
  if (data.rows() < data.cols()) {
    axes = right_axes(data.transpose(), count, monitor);
  } else {
    const Index found = std::min(count, data.cols());
    multiply_tall(data, right_axes(data, found, monitor), axes.leftCols(found), monitor);
    // What rounding leaves of a direction past the rank would depend on the unit.
    const Eigen::RowVectorXd norms = axes.colwise().norm();
    Random random(0);
    for (Index c = 0; c < count; ++c) {
      if (norms[c] <= 1e-12 * norms[0]) axes.col(c).setZero();
      if (norms[c] > 1e-2 * norms[0]) {
        axes.col(c) /= norms[c];
      } else {
        extend_basis(axes, c, 1, random, monitor);
      }
    }
  }
  fix_signs(axes);
  return axes;
}

}  // namespace graphmetry
