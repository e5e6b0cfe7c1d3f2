#pragma once

#include <Eigen/QR>
#include <functional>

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// Of terms whose first is 1.
struct Moments {
  /// `gram_less(shift)` sums the outer products. The second pass loses no digits to an offset.
  Moments(Index terms, const std::function<Matrix(const Eigen::RowVectorXd&)>& gram_less)
      : means(Vector::Zero(terms)) {
    for (int pass = 0; pass < 2; ++pass) {
      means[0] = 0;
      const Matrix gram = gram_less(means.transpose());
      count = std::max(gram(0, 0), 1e-300);
      const Vector rest = gram.col(0) / count;
      covariance = gram / count - rest * rest.transpose();
      means += rest;
    }
  }

  double count = 0;
  Vector means;
  Matrix covariance;
};

/// A variance below this part of the squared mean is rounding.
inline constexpr double kConstant = 1e-24;

/// Regression on such terms, with a ridge on the standardised slopes.
class RidgeSolver {
 public:
  RidgeSolver(const Moments& moments, double ridge)
      : count_(moments.count), means_(moments.means.tail(moments.means.size() - 1)) {
    const Index slopes = means_.size();
    const Matrix covariance = moments.covariance.bottomRightCorner(slopes, slopes);
    const Eigen::ArrayXd variances = covariance.diagonal();
    scales_ = (variances > kConstant * means_.array().square()).select(variances.rsqrt(), 0);
    factor_.setThreshold(1e-11).compute(scales_.asDiagonal() * covariance * scales_.asDiagonal() +
                                        ridge * Matrix::Identity(slopes, slopes));
  }

  /// From the products of the terms with some responses to their coefficients.
  [[nodiscard]] Matrix solve(const Matrix& products) const {
    const Matrix centred = products.bottomRows(means_.size()) - means_ * products.row(0);
    const Eigen::MatrixXd standard = factor_.solve(Eigen::MatrixXd(scales_.asDiagonal() * centred));
    const Matrix slopes = scales_.asDiagonal() * standard;
    Matrix coef(products.rows(), products.cols());
    coef << products.row(0) - means_.transpose() * slopes, slopes;
    return coef / count_;
  }

 private:
  double count_;
  Vector means_;
  Vector scales_;
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> factor_;
};

}  // namespace graphmetry
