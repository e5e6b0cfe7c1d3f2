#include "population/design.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"

namespace graphmetry {
namespace {

/// A column counts as dependent if this little of it is left beside the earlier ones.
constexpr double kDependent = 1e-7;
/// Variation below this part of a column's magnitude is rounding.
constexpr double kRounding = 1e-14;

constexpr const char* kDeficient = "the design is rank-deficient: ";

std::string column_label(const Covariates& covariates, Index column) {
  return covariates.names.empty() ? concat(column) : concat('"', covariates.names[column], '"');
}

const char* remedy(double ridge) {
  return ridge > 0 ? "; drop it or raise ridge" : "; drop it or set ridge above 0";
}

/// `triangle` is the R factor of unit columns, of which `column` is the first dependent one.
[[noreturn]] void reject_dependent(const Covariates& covariates, const Eigen::MatrixXd& triangle,
                                   Index column, double ridge) {
  const Vector parts = triangle.topLeftCorner(column, column)
                           .triangularView<Eigen::Upper>()
                           .solve(triangle.col(column).head(column));
  std::string others;
  for (Index j = 0; j < column; ++j) {
    if (std::abs(parts[j]) > 1e-5) others += column_label(covariates, j) + ", ";
  }
  reject(kDeficient, "covariate ", column_label(covariates, column), " is a linear combination of ",
         others.substr(0, others.size() - 2), " and the intercept", remedy(ridge));
}

}  // namespace

void check_covariates(const Covariates& covariates) {
  const Matrix& values = covariates.values;
  require(covariates.names.empty() || std::ssize(covariates.names) == values.cols(), "there are ",
          values.cols(), " covariates but ", covariates.names.size(), " names for them");
  for (Index g = 0; g < values.rows(); ++g) {
    for (Index j = 0; j < values.cols(); ++j) {
      if (std::isfinite(values(g, j))) continue;
      reject("covariate ", column_label(covariates, j), " of graph ", g, " is ",
             std::isnan(values(g, j)) ? "NaN" : concat(values(g, j)), "; values must be finite");
    }
  }
}

Design mean_design(Index graphs) { return {Matrix::Ones(graphs, 1), Matrix::Ones(1, 1), {}}; }

Design regression_design(const Covariates& covariates, std::span<const double> weights,
                         double ridge) {
  const Matrix& values = covariates.values;
  const Index graphs = values.rows();
  const Index columns = values.cols();
  const Eigen::Map<const Vector> weight(weights.data(), graphs);
  const Index informative = (weight.array() > 0).count();
  require(ridge > 0 || columns < informative, kDeficient, "it has ", columns + 1,
          " terms, the intercept included, but only ", informative,
          " graphs with a positive weight; use fewer covariates or set ridge above 0");

  // The second centring removes the rounding error of the first, which matters for time stamps.
  Eigen::RowVectorXd centre = weight.transpose() * values;
  Matrix centred = values.rowwise() - centre;
  const Eigen::RowVectorXd rest = weight.transpose() * centred;
  centred.rowwise() -= rest;
  centre += rest;

  // Least squares with a ridge is plain least squares with a further row for each coefficient.
  Eigen::MatrixXd stacked = Eigen::MatrixXd::Zero(graphs + columns, columns);
  stacked.topRows(graphs) = weight.cwiseSqrt().asDiagonal() * centred;
  stacked.bottomRows(columns).diagonal().setConstant(std::sqrt(ridge));
  Vector norms(columns);
  Vector noise = Vector::Zero(columns);
  for (Index j = 0; j < columns; ++j) {
    const double rounding = kRounding * std::abs(centre[j]);
    if (stacked.col(j).head(graphs).stableNorm() <= rounding) {
      require(ridge > 0, kDeficient, "covariate ", column_label(covariates, j),
              " is constant, like the intercept", remedy(ridge));
      stacked.col(j).head(graphs).setZero();
      centred.col(j).setZero();
    }
    norms[j] = stacked.col(j).stableNorm();
    require(norms[j] > 1e-120 && norms[j] < 1e120, "covariate ", column_label(covariates, j),
            " varies by about ", norms[j], ", outside the limits of 1e-120 and 1e120");
    stacked.col(j) /= norms[j];
    if (ridge == 0) noise[j] = rounding / norms[j];
  }

  const Eigen::HouseholderQR<Eigen::Ref<Eigen::MatrixXd>> in_place(stacked);
  const Eigen::MatrixXd triangle =
      in_place.matrixQR().topRows(columns).triangularView<Eigen::Upper>();
  for (Index j = 1; j < columns; ++j) {
    if (std::abs(triangle(j, j)) <= std::max(kDependent, noise.head(j + 1).maxCoeff())) {
      reject_dependent(covariates, triangle, j, ridge);
    }
  }
  const Matrix to_slopes =
      norms.cwiseInverse().asDiagonal() *
      triangle.triangularView<Eigen::Upper>().solve(Eigen::MatrixXd::Identity(columns, columns));

  Design design{Matrix::Ones(graphs, 1 + columns), Matrix::Identity(1 + columns, 1 + columns), {}};
  multiply(centred, to_slopes, design.basis.rightCols(columns));
  design.to_coef.bottomRightCorner(columns, columns) = to_slopes;
  design.to_coef.topRightCorner(1, columns) = -centre * to_slopes;
  if (ridge > 0) design.penalty_root = std::sqrt(ridge) * design.to_coef.bottomRows(columns);
  return design;
}

}  // namespace graphmetry
