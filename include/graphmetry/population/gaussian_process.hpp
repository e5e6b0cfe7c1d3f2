#pragma once

#include <optional>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct GaussianProcessOptions : FitOptions {
  /// One for all covariates or one for each, in their units. If empty, they are chosen by the
  /// marginal likelihood, as is a missing `noise`.
  std::vector<double> length_scale = {};
  std::optional<double> noise = {};  ///< Its variance over that of the signal; at least 1e-7.
  /// The kernel is exact for so many graphs, and for more as long as its rank is no higher.
  int n_landmarks = 512;
};

/// The kernel exp(-|(x - y) / length_scale|^2 / 2) as an inner product of features.
struct GaussianBasis {
  Vector length_scale;
  Matrix landmarks;  ///< Rows of covariates.
  Matrix root;       ///< The lower Cholesky factor of their kernel matrix.
  double noise = 1;
  /// The features, after a 1, times this have the squared norm of their posterior's variance.
  Matrix posterior = {};
};

/// The coefficients are those of the features.
struct GaussianProcessResult : GraphRegressionResult {
  GaussianBasis basis;
  GraphArray signal_variance;  ///< Of each entry.
};

/// Each entry is a constant plus a Gaussian process of the covariates plus noise, with its own
/// scale but one kernel for all. A graph is aligned to what the others predict for it. With m
/// landmarks, a round costs as much as that of a regression on m covariates.
/// @throws std::invalid_argument as `graph_regression` does.
[[nodiscard]] GaussianProcessResult gaussian_process_regression(
    const Covariates& covariates, const Population& graphs,
    const GaussianProcessOptions& options = {}, std::span<const double> sample_weight = {},
    const Progress& progress = {});

/// What `predict` takes in place of the covariates.
[[nodiscard]] Covariates features_of(const GaussianBasis& basis, const Covariates& covariates);

/// The posterior variance of the mean at each row, over an entry's signal variance. That of a new
/// graph is higher by `basis.noise`.
[[nodiscard]] Vector relative_variance(const GaussianBasis& basis, const Covariates& covariates);

}  // namespace graphmetry
