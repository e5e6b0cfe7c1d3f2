#include "population/linear_model.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "match/flat_rows.hpp"
#include "population/aligned_sample.hpp"
#include "population/messages.hpp"

namespace graphmetry {

LinearModel::LinearModel(Design design, std::span<const double> weights, GraphShape shape,
                         double node_weight)
    : design_(std::move(design)),
      weighted_basis_(Eigen::Map<const Vector>(weights.data(), std::ssize(weights)).asDiagonal() *
                      design_.basis),
      shape_(shape),
      node_weight_(node_weight) {}

LinearModel::LinearModel(Matrix basis, Matrix weighted_basis, GraphShape shape, double node_weight)
    : design_{std::move(basis), {}, {}},
      weighted_basis_(std::move(weighted_basis)),
      shape_(shape),
      node_weight_(node_weight) {}

LinearModel::LinearModel(const AlignedSample& shard, const Message& part)
    : LinearModel({part.at(2), {}, {}}, values_of(part.at(3)), shard.shape(),
                  shard.options().node_weight) {
  terms_ = part.at(1);
}

Message LinearModel::part(Index first, Index count) const {
  return {numbers(ModelKind::linear), terms_, design_.basis.middleRows(first, count),
          weighted_basis_.block(first, 0, count, 1)};
}

void LinearModel::reset(const ConstMatrixRef& reference) {
  terms_.setZero(sum_rows(), reference.cols());
  terms_.topRows(1) = reference;
}

void LinearModel::predict(Index first, const ConstMatrixRef& /*aligned*/, MatrixRef fitted) const {
  combine(design_.basis.middleRows(first, fitted.rows()), terms_, fitted);
}

double LinearModel::leverage(Index graph) const {
  return weighted_basis_.row(graph).dot(design_.basis.row(graph));
}

void LinearModel::accumulate(Index first, const ConstMatrixRef& residuals, MatrixRef sums) const {
  add_combinations(weighted_basis_.middleRows(first, residuals.rows()), residuals, sums);
}

double LinearModel::refit(const Matrix& sums, double stretch) {
  // The objective's Hessian is the identity in this basis, so a step down the gradient is exact.
  Matrix step = sums;
  if (design_.penalty_root.size() > 0) {
    add_transposed_product(-design_.penalty_root, times_terms(design_.penalty_root), step);
  }
  terms_ += stretch * step;
  return squared_norm(step, shape_, node_weight_);
}

double LinearModel::penalty() const {
  return squared_norm(times_terms(design_.penalty_root), shape_, node_weight_);
}

std::vector<Index> outwards_by(Matrix offsets, std::optional<Index> centre) {
  if (centre) offsets.rowwise() -= offsets.row(*centre).eval();
  // In single precision, so that ties do not depend on the covariates' units.
  const Eigen::VectorXf distances = (offsets.rowwise().norm().array() + 1).cast<float>();
  std::vector<Index> order(distances.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](Index graph) { return distances[graph]; });
  return order;
}

std::vector<Index> LinearModel::outwards_from(std::optional<Index> centre) const {
  if (sum_rows() == 1) return {};
  return outwards_by(design_.basis.rightCols(sum_rows() - 1), centre);
}

std::unique_ptr<DirectModel> LinearModel::reweighted(std::span<const double> weights) const {
  // A few graphs may not determine the slopes, so they are shrunk as by one more usual graph.
  const Covariates covariates{design_.basis.rightCols(sum_rows() - 1)};
  const double ridge = Vector::Map(weights.data(), std::ssize(weights)).squaredNorm();
  return std::make_unique<LinearModel>(regression_design(covariates, weights, ridge), weights,
                                       shape_, node_weight_);
}

Matrix LinearModel::coefficients() const { return times_terms(design_.to_coef); }

Matrix LinearModel::times_terms(const Matrix& left) const {
  Matrix product(left.rows(), terms_.cols());
  multiply(left, terms_, product);
  return product;
}

FrechetMeanResult fit_mean(AlignAndCompute& loop, double node_weight) {
  LinearModel model(mean_design(std::ssize(loop.weights())), loop.weights(), loop.shape(),
                    node_weight);
  FitSummary summary = loop.fit(model);
  const double variance = summary.loss;
  return {std::move(summary), loop.to_graph(model.coefficients()), variance};
}

double explained(double loss, double variance) {
  return variance > 0 ? 1 - loss / variance : std::numeric_limits<double>::quiet_NaN();
}

void complete(GraphRegressionResult& result, const AlignAndCompute& loop,
              const Matrix& coefficients) {
  for (Index j = 0; j < coefficients.rows(); ++j) {
    (j == 0 ? result.intercept : result.coef.emplace_back()) =
        loop.to_graph(coefficients.middleRows(j, 1));
  }
  result.r2 = explained(result.loss, result.mean_only.variance);
}

}  // namespace graphmetry
