#pragma once

#include <Eigen/Core>

namespace graphmetry {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;
using MatrixRef = Eigen::Ref<Matrix>;
using ConstMatrixRef = Eigen::Ref<const Matrix>;

/// `out = left * right`, on the calling thread alone.
void multiply(const ConstMatrixRef& left, const ConstMatrixRef& right, MatrixRef out);

/// `out += transpose(left) * right`, on the calling thread alone.
void add_transposed_product(const ConstMatrixRef& left, const ConstMatrixRef& right, MatrixRef out);

}  // namespace graphmetry
