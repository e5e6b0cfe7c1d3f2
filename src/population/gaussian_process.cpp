#include "graphmetry/population/gaussian_process.hpp"

#include <cmath>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "population/basis_model.hpp"
#include "population/marginal_likelihood.hpp"

namespace graphmetry {
namespace {

constexpr int kMostLandmarks = 4096;
/// The part of the noise's variance that the features may leave out: in the end, and in a search.
constexpr double kFine = 1e-6;
constexpr double kCoarse = 0.05;
constexpr Index kSearchLandmarks = 64;
constexpr int kMostSearches = 6;
constexpr double kStiffer = 3;
/// A search is worth repeating if it lowered the cost by this much, about 2% of the variance.
constexpr double kWorthwhile = 0.02;

struct Factor {
  std::vector<Index> landmarks;
  Matrix features;
};

/// Cholesky's method with the largest remaining variance as the pivot.
Factor factor_kernel(const Matrix& places, double tolerance, Index most, Monitor& monitor) {
  Factor factor;
  Matrix columns(std::min(most, places.rows()), places.rows());
  Vector left = Vector::Ones(places.rows());
  for (Index c = 0; c < columns.rows(); ++c) {
    Index pivot = 0;
    // In single precision, so that ties do not depend on the covariates' units.
    if (left.cast<float>().maxCoeff(&pivot) <= std::max(tolerance, 1e-12) && c > 0) break;
    columns.row(c) = gaussian_kernel(places.middleRows(pivot, 1), places);
    columns.row(c).noalias() -= columns.col(pivot).head(c).transpose() * columns.topRows(c);
    columns.row(c) /= std::sqrt(left[pivot]);
    left -= columns.row(c).cwiseAbs2();
    factor.landmarks.push_back(pivot);
    monitor.poll(c * places.rows());
  }
  factor.features = columns.topRows(std::ssize(factor.landmarks)).transpose();
  return factor;
}

/// Chooses the scales and aligns the graphs, in turn.
LogScales search(AlignAndCompute& loop, const Matrix& standard, const LogScales& given) {
  AlignedSample& sample = loop.sample();
  LogScales best;
  double least = std::numeric_limits<double>::infinity();
  AlignedSample::Snapshot seatings;
  for (int round = 0;; ++round) {
    const MarginalLikelihood likelihood(standard, sample);
    LogScales scales = likelihood.best_scales(given, round == 0 ? nullptr : &best);
    if (sample.is_labelled()) return scales;
    const double cost = likelihood.cost(scales);
    const bool worthwhile = cost < least - kWorthwhile;
    if (round == 0 || cost < least) {
      least = cost;
      best = scales;
      seatings = sample.snapshot();
    }
    sample.restore(seatings, {});
    if (round == kMostSearches || (!worthwhile && round % 2 == 0)) return best;
    // Misalignments look like sudden changes. A stiffer fit does not adapt to them.
    const double stiffness = round % 2 == 0 ? kStiffer : 1;
    const Matrix places = places_for(standard, best) / stiffness;
    const double noise = std::exp(best.tail(1)[0]) / stiffness;
    const Factor factor =
        factor_kernel(places, kCoarse * std::min(1.0, noise), kSearchLandmarks, sample.monitor());
    BasisModel model(factor.features, places, noise, sample, loop.weights());
    (void)loop.fit(model);
  }
}

LogScales given_scales(const GaussianProcessOptions& options, const Vector& units) {
  const Index count = std::ssize(options.length_scale);
  require(count <= 1 || count == units.size(), "length_scale has ", count,
          " values, but the covariates have ", units.size(), " terms");
  require(options.n_landmarks >= 1 && options.n_landmarks <= kMostLandmarks,
          "n_landmarks must be from 1 to ", kMostLandmarks, "; got ", options.n_landmarks);
  LogScales given = LogScales::Constant(units.size() + 1, std::numeric_limits<double>::quiet_NaN());
  for (Index c = 0; count > 0 && c < units.size(); ++c) {
    const double length = options.length_scale[c % count];
    require(length > 1e-100 * units[c] && std::isfinite(length),
            "length_scale must be positive and finite; got ", length);
    given[c] = std::log(length / units[c]);
  }
  if (const std::optional<double> noise = options.noise) {
    require(*noise >= kLeastNoise && *noise < 1e100, "noise must be finite and at least ",
            kLeastNoise, "; got ", *noise);
    given[units.size()] = std::log(*noise);
  }
  return given;
}

/// Each entry's part of the penalised loss, which is the quadratic form of the likelihood.
Matrix penalised_squares(const AlignedSample& sample, const BasisModel& model, double ridge) {
  const Matrix coefficients = model.coefficients();
  Matrix squares = ridge * coefficients.bottomRows(coefficients.rows() - 1).colwise().squaredNorm();
  constexpr Index kBatch = 32;
  Matrix fitted(kBatch, squares.cols());
  for (Index first = 0; first < sample.size(); first += kBatch) {
    const Index count = std::min(kBatch, sample.size() - first);
    model.predict(first, Matrix(), fitted.topRows(count));
    for (Index i = 0; i < count; ++i)
      squares +=
          sample.weights()[first + i] * (sample.aligned(first + i) - fitted.row(i)).cwiseAbs2();
  }
  return squares;
}

}  // namespace

FrechetMeanResult align_smoothly(AlignAndCompute& loop, const Covariates& covariates) {
  FrechetMeanResult mean = fit_mean(loop, loop.sample().options().node_weight);
  if (loop.sample().is_labelled()) return mean;
  const Standardized standard(covariates.values, loop.weights());
  (void)search(loop, standard.values, given_scales({}, standard.scales));
  return mean;
}

GaussianProcessResult gaussian_process_regression(const Covariates& covariates,
                                                  const Population& graphs,
                                                  const GaussianProcessOptions& options,
                                                  std::span<const double> sample_weight,
                                                  const Progress& progress) {
  AlignAndCompute loop(graphs, sample_weight, options, progress);
  check_regression(covariates, graphs.size(), 0);
  const auto count =
      static_cast<double>(std::ranges::count_if(loop.weights(), [](double w) { return w > 0; }));
  require(count >= 2, "a Gaussian process needs at least 2 graphs with a positive weight");
  const Standardized standard(covariates.values, loop.weights());
  const LogScales given = given_scales(options, standard.scales);
  GaussianProcessResult result;
  result.mean_only = fit_mean(loop, options.match.node_weight);
  const LogScales scales = search(loop, standard.values, given);

  const Matrix places = places_for(standard.values, scales);
  const double noise = std::exp(scales.tail(1)[0]);
  const Factor factor = factor_kernel(places, kFine * std::min(1.0, noise), options.n_landmarks,
                                      loop.sample().monitor());
  BasisModel model(factor.features, places, noise, loop.sample(), loop.weights());
  static_cast<FitSummary&>(result) = loop.polish(model);
  complete(result, loop, model.coefficients());
  result.basis = {scales.head(places.cols()).exp() * standard.scales.array(),
                  covariates.values(factor.landmarks, Eigen::indexing::all),
                  Matrix(factor.features(factor.landmarks, Eigen::indexing::all))
                      .triangularView<Eigen::Lower>(),
                  noise, model.design().to_coef * std::sqrt(noise / count)};
  result.signal_variance = loop.to_graph(penalised_squares(loop.sample(), model, noise / count) *
                                         (count / (count - 1) / noise));
  return result;
}

Covariates features_of(const GaussianBasis& basis, const Covariates& covariates) {
  const Index size = basis.landmarks.rows();
  require(size > 0 && basis.landmarks.cols() == basis.length_scale.size() &&
              basis.root.rows() == size && basis.root.cols() == size,
          "the kernel's basis is malformed");
  require(covariates.values.cols() == basis.length_scale.size(), "there are ",
          covariates.values.cols(), " covariates, but the model was fitted on ",
          basis.length_scale.size());
  check_covariates(covariates);
  const auto scaled = [&](const Matrix& rows) -> Matrix {
    return (rows.rowwise() - basis.landmarks.row(0)) *
           basis.length_scale.cwiseInverse().asDiagonal();
  };
  const Matrix kernel = gaussian_kernel(scaled(basis.landmarks), scaled(covariates.values));
  return {basis.root.triangularView<Eigen::Lower>().solve(kernel).transpose()};
}

Vector relative_variance(const GaussianBasis& basis, const Covariates& covariates) {
  const Matrix features = features_of(basis, covariates).values;
  require(basis.posterior.rows() == 1 + features.cols(), "the kernel's posterior is malformed");
  Matrix spread(features.rows(), basis.posterior.cols());
  multiply(features, basis.posterior.bottomRows(features.cols()), spread);
  spread.rowwise() += basis.posterior.row(0);
  return (1 - features.rowwise().squaredNorm().array()).max(0) +
         spread.rowwise().squaredNorm().array();
}

}  // namespace graphmetry
