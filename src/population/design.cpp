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

std::string column_label(const Covariates& covariates, Index column) {
  return covariates.names.empty() ? concat(column) : concat('"', covariates.names[column], '"');
}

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

void check_regression(const Covariates& covariates, Index graphs, double ridge) {
  require(ridge >= 0 && std::isfinite(ridge), "ridge must be finite and not negative; got ", ridge);
  require(covariates.values.rows() == graphs, "the covariates have ", covariates.values.rows(),
          " rows, but there are ", graphs, " graphs");
  require(covariates.values.cols() > 0, "there are no covariates; a model without any is the mean");
  check_covariates(covariates);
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

double ridge_for_mean_loss(double ridge, std::span<const double> sample_weight, Index graphs) {
  return ridge / (sample_weight.empty() ? static_cast<double>(graphs)
                                        : std::ranges::fold_left(sample_weight, 0.0, std::plus()));
}

bool RowSpace::add(Eigen::RowVectorXd row) {
  row.stableNormalize();
  for (int pass = 0; pass < 2; ++pass) row -= (row * basis_.transpose()).eval() * basis_;
  if (row.norm() <= kDependent) return false;
  basis_.conservativeResize(rank() + 1, Eigen::NoChange);
  basis_.bottomRows(1) = row.normalized();
  return true;
}

void keep_levels_in_training(const Matrix& design, std::vector<Index>& training,
                             std::vector<Index>& held_out, std::span<const int> blocks) {
  const Index graphs = std::ssize(training) + std::ssize(held_out);
  require(design.cols() == 0 || design.rows() == graphs, "the covariates have ", design.rows(),
          " rows, but there are ", graphs, " graphs");
  Matrix levels = Matrix::Ones(graphs, 1 + design.cols());
  Index count = 1;
  for (Index j = 0; j < design.cols(); ++j) {
    const auto column = design.col(j).array();
    const double highest = column.maxCoeff();
    if ((column == highest || column == column.minCoeff()).all())
      levels.col(count++) = (column == highest).cast<double>();
  }
  // With more levels than that, only a ridge makes a fit possible, and it needs none of them.
  if (count > 1 && count <= graphs * 3 / 4) {
    RowSpace span(count);
    for (const Index g : training) {
      if (span.rank() < count) span.add(levels.row(g).head(count));
    }
    std::vector<char> moves(graphs);
    const auto unit = [&](Index g) { return blocks.empty() ? g : blocks[g]; };
    for (const Index g : held_out) {
      if (span.rank() < count && span.add(levels.row(g).head(count))) moves[unit(g)] = 1;
    }
    std::erase_if(held_out, [&](Index g) {
      if (moves[unit(g)] != 0) training.push_back(g);
      return moves[unit(g)] != 0;
    });
  }
  std::ranges::sort(training);
  std::ranges::sort(held_out);
}

}  // namespace graphmetry
