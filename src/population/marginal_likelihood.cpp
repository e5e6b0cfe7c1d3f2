#include "population/marginal_likelihood.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>

#include "core/serial_blas.hpp"
#include "graphmetry/core/threads.hpp"
#include "kernels/point_features.hpp"

namespace graphmetry {
namespace {

constexpr Index kBlockGraphs = 128;
constexpr Index kMostBlocks = 8;
constexpr double kShortest = 1e-2;
constexpr double kLongest = 1e3;
constexpr double kMostNoise = 1e4;
constexpr int kMostSteps = 60;
constexpr double kFinestStep = 0.02;

/// Nearby graphs share a block, since they say most about the length scales.
void split(const Matrix& covariates, std::span<Index> graphs,
           std::vector<std::vector<Index>>& blocks) {
  if (std::ssize(graphs) <= kBlockGraphs) {
    blocks.emplace_back(graphs.begin(), graphs.end());
    return;
  }
  const Matrix own = covariates(graphs, Eigen::indexing::all);
  Index widest = 0;
  (own.rowwise() - own.colwise().mean()).colwise().squaredNorm().cast<float>().maxCoeff(&widest);
  std::ranges::stable_sort(graphs, {}, [&](Index g) { return covariates(g, widest); });
  split(covariates, graphs.first(graphs.size() / 2), blocks);
  split(covariates, graphs.subspan(graphs.size() / 2), blocks);
}

Matrix gram_root(const AlignedSample& sample, std::span<const Index> graphs, double unit) {
  Matrix rows(std::ssize(graphs), sample.shape().values());
  for (Index i = 0; i < rows.rows(); ++i) sample.write_aligned(graphs[i], rows.row(i).data());
  rows.rowwise() -= rows.row(0).eval();
  rows /= unit;
  rows.rightCols(sample.shape().node_values()) *= std::sqrt(sample.options().node_weight);
  if (rows.cols() <= rows.rows()) return rows;
  Matrix gram(rows.rows(), rows.rows());
  multiply_by_transposed(rows, rows, gram);
  const Eigenpairs pairs = symmetric_eigenpairs(std::move(gram), sample.monitor());
  return pairs.vectors * pairs.values.cwiseMax(0).cwiseSqrt().asDiagonal();
}

}  // namespace

Matrix gaussian_kernel(const ConstMatrixRef& a, const ConstMatrixRef& b) {
  Matrix kernel = Matrix::Zero(a.rows(), b.rows());
  const Matrix columns = b.transpose();
  const Vector zeros = Vector::Zero(b.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index c = 0; c < a.cols(); ++c)
      kernel.row(i).array() -= (columns.row(c).array() - a(i, c)).square() / 2;
    kernels::exponentials(zeros.data(), 0, b.rows(), kernel.row(i).data());
  }
  return kernel;
}

struct MarginalLikelihood::Parts {
  double residual = 0;
  double log_determinant = 0;
  LogScales residual_gradient = {};
  LogScales determinant_gradient = {};
};

MarginalLikelihood::MarginalLikelihood(const Matrix& covariates, const AlignedSample& sample)
    : monitor_(sample.monitor()) {
  Permutation order = identity_permutation(static_cast<int>(sample.size()));
  std::erase_if(order, [&](int g) { return sample.weights()[g] == 0; });
  const auto informative = static_cast<double>(order.size());
  Random(sample.options().random_state).stream(-6).shuffle(order);
  std::vector<Index> chosen(
      order.begin(), order.begin() + std::min(std::ssize(order), kMostBlocks * kBlockGraphs));
  std::vector<std::vector<Index>> members;
  split(covariates, chosen, members);
  const double size = sample.aligned(chosen[0]).cwiseAbs().maxCoeff();
  blocks_.resize(members.size());
  const SerialBlas serial;
  parallel_for(std::ssize(blocks_), monitor_, [&](Index b) {
    const Vector weights = Vector::Map(sample.weights().data(), sample.size())(members[b]);
    blocks_[b] = {covariates(members[b], Eigen::indexing::all),
                  gram_root(sample, members[b], size > 0 ? size : 1),
                  (informative * weights).cwiseInverse()};
  });
}

MarginalLikelihood::Parts MarginalLikelihood::evaluate(const Block& block, const LogScales& scales,
                                                       bool with_gradient) {
  const Index count = block.covariates.rows();
  const Index columns = block.covariates.cols();
  const Matrix places = places_for(block.covariates, scales);
  const Matrix kernel = gaussian_kernel(places, places);
  const Vector noises = std::exp(scales[columns]) * block.noises;
  const Eigen::LLT<Eigen::MatrixXd> factor(kernel + Matrix(noises.asDiagonal()));
  const Matrix whitening = factor.matrixL().solve(Eigen::MatrixXd::Identity(count, count));
  // Projecting the constant out leaves the square root of the restricted precision.
  const Vector ones = whitening.rowwise().sum();
  const Matrix half = whitening - ones * (ones.transpose() * whitening) / ones.squaredNorm();
  Matrix white(count, block.root.cols());
  multiply(half, block.root, white);
  Parts parts{white.squaredNorm(),
              2 * factor.matrixLLT().diagonal().array().log().sum() + std::log(ones.squaredNorm())};
  if (!with_gradient) return parts;

  Matrix precision = Matrix::Zero(count, count);
  add_transposed_product(half, half, precision);
  Matrix weighted = Matrix::Zero(count, white.cols());
  add_transposed_product(half, white, weighted);
  Matrix outer(count, count);
  multiply_by_transposed(weighted, weighted, outer);
  const auto gradient_of = [&](const Matrix& sensitivity) {
    const Matrix links = sensitivity.cwiseProduct(kernel);
    LogScales gradient(columns + 1);
    gradient.head(columns) = 2 * (places.cwiseAbs2().transpose() * links.rowwise().sum() -
                                  places.cwiseProduct(links * places).colwise().sum().transpose());
    gradient[columns] = sensitivity.diagonal().dot(noises);
    return gradient;
  };
  parts.residual_gradient = -gradient_of(outer);
  parts.determinant_gradient = gradient_of(precision);
  return parts;
}

double MarginalLikelihood::cost(const LogScales& scales, LogScales* gradient) const {
  std::vector<Parts> all(blocks_.size());
  const SerialBlas serial;
  parallel_for(std::ssize(all), monitor_,
               [&](Index b) { all[b] = evaluate(blocks_[b], scales, gradient != nullptr); });
  Parts total{1e-200, 0, LogScales::Zero(scales.size()), LogScales::Zero(scales.size())};
  double freedom = 0;
  for (std::size_t b = 0; b < all.size(); ++b) {
    freedom += static_cast<double>(blocks_[b].root.rows() - 1);
    total.residual += all[b].residual;
    total.log_determinant += all[b].log_determinant;
    if (gradient == nullptr) continue;
    total.residual_gradient += all[b].residual_gradient;
    total.determinant_gradient += all[b].determinant_gradient;
  }
  freedom = std::max(freedom, 1.0);
  if (gradient != nullptr)
    *gradient = total.residual_gradient / total.residual + total.determinant_gradient / freedom;
  return std::log(total.residual) + total.log_determinant / freedom;
}

LogScales MarginalLikelihood::best_on_grid(const LogScales& given) const {
  const Index columns = given.size() - 1;
  LogScales best;
  double least = std::numeric_limits<double>::infinity();
  for (const double length : {2.0, 0.6, 0.2}) {
    for (const double noise : {10.0, 0.5, 0.02}) {
      LogScales trial = LogScales::Constant(given.size(), std::log(length * std::sqrt(columns)));
      trial[columns] = std::log(noise);
      trial = given.isNaN().select(trial, given);
      if (const double reached = cost(trial); best.size() == 0 || reached < least - 1e-9) {
        least = reached;
        best = trial;
      }
    }
  }
  return best;
}

/// By resilient steps, which need only the gradient's signs.
LogScales MarginalLikelihood::best_scales(const LogScales& given, const LogScales* start) const {
  if (!given.isNaN().any()) return given;
  LogScales scales = start != nullptr ? *start : best_on_grid(given);
  LogScales lowest = LogScales::Constant(given.size(), std::log(kShortest));
  LogScales highest = LogScales::Constant(given.size(), std::log(kLongest));
  lowest.tail(1) = std::log(kLeastNoise);
  highest.tail(1) = std::log(kMostNoise);
  LogScales steps = LogScales::Constant(given.size(), 0.3);
  LogScales last_signs = LogScales::Zero(given.size());
  LogScales best = scales;
  double least = std::numeric_limits<double>::infinity();
  for (int step = 0; step < kMostSteps; ++step) {
    LogScales gradient;
    if (const double reached = cost(scales, &gradient); reached < least) {
      least = reached;
      best = scales;
    }
    LogScales signs = (given.isNaN() && gradient.abs() > 1e-6).select(gradient.sign(), 0);
    const LogScales agreement = signs * last_signs;
    steps =
        (agreement > 0).select((1.3 * steps).min(1.5), (agreement < 0).select(steps / 2, steps));
    const LogScales next =
        (scales - signs * steps).max(lowest.min(scales)).min(highest.max(scales));
    if (((next - scales).abs() < kFinestStep).all()) break;
    scales = next;
    last_signs = (agreement < 0).select(0, signs);
  }
  return best;
}

}  // namespace graphmetry
