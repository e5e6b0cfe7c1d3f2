#include "population/subspace_model.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "match/flat_rows.hpp"
#include "population/messages.hpp"

namespace graphmetry {
namespace {

/// A direction whose scores vary by less than this part of the largest variance is left as it is.
constexpr double kFlat = 1e-12;
/// Rivals reach beyond the usual scores, where a graph's alignment differs most.
constexpr double kRivalSpread = 1.5;

}  // namespace

void score_rows(const ConstMatrixRef& graphs, const ConstMatrixRef& terms, GraphShape shape,
                double node_weight, MatrixRef centred, const MatrixRef& scores) {
  const Metric metric{shape, node_weight};
  for (Index row = 0; row < graphs.rows(); ++row)
    metric.subtract(graphs.row(row).data(), terms.data(), centred.row(row).data());
  metric.inner_products(centred, terms.middleRows(1, scores.cols()), scores);
}

void points_at(const ConstMatrixRef& scores, const ConstMatrixRef& terms, const MatrixRef& points) {
  Matrix factors(scores.rows(), 1 + scores.cols());
  factors << Vector::Ones(scores.rows()), scores;
  combine(factors, terms.topRows(factors.cols()), points);
}

std::array<double, 2> scores_at_norm(const ConstMatrixRef& terms, Index direction, double squared,
                                     GraphShape shape, double node_weight) {
  const double offset = inner_product(terms.row(0), terms.row(1 + direction), shape, node_weight);
  const double root = std::sqrt(
      std::max(0.0, offset * offset + squared - squared_norm(terms.row(0), shape, node_weight)));
  return {-offset - root, -offset + root};
}

SubspaceModel::SubspaceModel(const AlignedSample& sample, const Entries& entries, Index rank,
                             Index count)
    : entries_(entries),
      weights_(Vector::Map(sample.weights().data(), sample.size())),
      shape_(sample.shape()),
      node_weight_(sample.options().node_weight),
      rank_(rank),
      count_(count),
      spreads_(Vector::Zero(rank)),
      squared_norms_(Vector::Zero(sample.size())),
      squared_residuals_(Vector::Zero(sample.size())),
      scores_(sample.size(), rank) {}

SubspaceModel::SubspaceModel(const AlignedSample& shard, const Entries& entries,
                             const Message& part)
    : SubspaceModel(shard, entries, part.at(2).size(), 0) {
  loss_ = part[0](0, 1);
  terms_ = part[1];
  spreads_ = part[2];
  weights_ = part.at(3);
  squared_norms_ = part.at(4);
}

Message SubspaceModel::part(Index first, Index count) const {
  return {numbers(ModelKind::subspace, loss_), terms_, spreads_, weights_.segment(first, count),
          squared_norms_.segment(first, count)};
}

Matrix SubspaceModel::notes() const {
  Matrix notes(scores_.rows(), rank_ + 1);
  notes << scores_, squared_residuals_;
  return notes;
}

void SubspaceModel::take_notes(Index first, const Matrix& notes) const {
  scores_.middleRows(first, notes.rows()) = notes.leftCols(rank_);
  squared_residuals_.segment(first, notes.rows()) = notes.col(rank_);
}

void SubspaceModel::predict(Index first, const ConstMatrixRef& aligned, MatrixRef fitted) const {
  const auto scores = scores_.middleRows(first, aligned.rows());
  score_rows(aligned, terms_, shape_, node_weight_, fitted, scores);
  points_at(scores, terms_, fitted);
}

double SubspaceModel::leverage(Index graph) const {
  const auto standard =
      (spreads_.array() > 0).select(scores_.row(graph).transpose().array() / spreads_.array(), 0);
  return std::min(1.0, weights_[graph] * (1 + standard.square().sum()));
}

void SubspaceModel::accumulate(Index first, const ConstMatrixRef& residuals, MatrixRef sums) const {
  const auto weights = weights_.segment(first, residuals.rows());
  Matrix basis(residuals.rows(), sum_rows());
  basis << weights, weights.asDiagonal() * scores_.middleRows(first, residuals.rows());
  add_combinations(basis, residuals, sums);
  for (Index row = 0; row < residuals.rows(); ++row)
    squared_residuals_[first + row] = squared_norm(residuals.row(row), shape_, node_weight_);
}

double SubspaceModel::refit(const Matrix& sums, double stretch) {
  const Eigen::RowVectorXd centre = weights_.transpose() * scores_;
  const Matrix centred = scores_.rowwise() - centre;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> covariance(centred.transpose() *
                                                                  weights_.asDiagonal() * centred);
  const Eigen::ArrayXd variances = covariance.eigenvalues();
  const Vector inverse_roots =
      (variances > kFlat * variances.maxCoeff()).select(variances.rsqrt(), 0);
  const Matrix whitening = inverse_roots.asDiagonal() * covariance.eigenvectors().transpose();

  const Matrix standard_slopes =
      whitening * (sums.bottomRows(rank_) - centre.transpose() * sums.row(0));
  terms_.row(0) += centre * terms_.bottomRows(rank_) + stretch * sums.row(0);
  terms_.bottomRows(rank_) += stretch * whitening.transpose() * standard_slopes;
  orthonormalize_directions();
  loss_ = weights_.dot(squared_residuals_);
  spreads_ = (weights_.transpose() * centred.cwiseAbs2()).cwiseSqrt();
  return squared_norm(sums.topRows(1), shape_, node_weight_) +
         squared_norm(standard_slopes, shape_, node_weight_);
}

void SubspaceModel::orthonormalize_directions() {
  for (Index row = 1; row <= rank_; ++row) {
    auto direction = terms_.row(row);
    for (Index earlier = 1; earlier < row; ++earlier) {
      direction -=
          inner_product(direction, terms_.row(earlier), shape_, node_weight_) * terms_.row(earlier);
    }
    const double norm = std::sqrt(squared_norm(direction, shape_, node_weight_));
    if (norm > 0) direction /= norm;
  }
}

/// A point at random, or those on a direction that have the norm which the graph's target should.
Matrix SubspaceModel::rivals(Index graph, Random& random) const {
  const bool arriving = weights_[graph] == 0;
  Matrix scores = Matrix::Zero(arriving ? 2 : 1, rank_);
  const Index direction = arriving ? 0 : random.below(static_cast<int>(rank_));
  const auto [low, high] =
      scores_at_norm(terms_, direction, squared_norms_[graph] - loss_, shape_, node_weight_);
  if (arriving) {
    scores.col(0) << low, high;
  } else if (random.below(2) == 0) {
    scores(0, direction) = 2 * scores_(graph, direction) > low + high ? low : high;
  } else {
    for (Index c = 0; c < rank_; ++c) scores(0, c) = kRivalSpread * spreads_[c] * random.normal();
  }
  Matrix targets(scores.rows(), terms_.cols());
  points_at(scores, terms_, targets);
  return targets;
}

/// Without a centre it goes by the norm, which along a line falls and then rises.
std::vector<Index> SubspaceModel::outwards_from(std::optional<Index> centre) const {
  const Vector gaps =
      centre ? (scores_.rowwise() - scores_.row(*centre)).rowwise().norm() : squared_norms_;
  // In single precision, so that ties do not depend on the unit.
  const Eigen::VectorXf offsets =
      (1 + gaps.array() / std::max(gaps.maxCoeff(), 1e-300)).cast<float>();
  std::vector<Index> order(offsets.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](Index graph) { return offsets[graph]; });
  return order;
}

Model& SubspaceModel::refit_to(AlignedSample& sample, std::span<const double> weights) {
  weights_ = Vector::Map(weights.data(), weights_.size());
  sample.round(*this);
  sample.round(*this);
  return *this;
}

double SubspaceModel::start(AlignedSample& sample, const Start& start) {
  squared_norms_ = squared_norms(sample);
  // Later starts mix the next components in, since a realignment may favour those.
  const Index mixed = std::min(entries_.size(), rank_ + (start.number == 0 ? 0 : 4));
  const Matrix leading = principal_components(sample, entries_, mixed).terms;
  Matrix mixture = Matrix::Identity(rank_, mixed);
  Random random = start.random;
  if (start.number > 0)
    mixture = mixture.unaryExpr([&](double /*entry*/) { return random.normal(); });
  terms_.resize(1 + rank_, leading.cols());
  terms_ << leading.topRows(1), mixture * leading.bottomRows(mixed);
  orthonormalize_directions();
  return sample.round(*this);
}

void SubspaceModel::finish(AlignedSample& sample) {
  components_ = principal_components(sample, entries_, count_);
  terms_ = components_.terms.topRows(1 + rank_);
}

}  // namespace graphmetry
