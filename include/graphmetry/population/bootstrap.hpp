#pragma once

#include <span>
#include <vector>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct BootstrapOptions {
  int n_resamples = 200;  ///< At least 2.
  double level = 0.95;    ///< Of the intervals; between 0 and 1.
  /// Empty, or each graph's subject, from 0. The graphs of a block are resampled together.
  std::vector<int> blocks = {};
};

/// Each list has the mean; or the intercept, followed by the coefficients.
struct BootstrapResult {
  std::vector<GraphArray> estimate;  ///< What `frechet_mean` or `graph_regression` gives.
  std::vector<GraphArray> std;       ///< The standard error of each entry.
  std::vector<GraphArray> lower;     ///< A percentile interval for each entry by itself.
  std::vector<GraphArray> upper;
  Matrix distances;  ///< From the estimate: resamples by terms.
  /// Their root mean square over the norm of the term; NaN if that is 0.
  std::vector<double> relative_error;
  /// About how many graphs or blocks decide each term. With few its intervals are too narrow, and
  /// where none can be spared they are NaN.
  std::vector<double> effective_size;
  std::vector<Permutation> permutations;  ///< Lay each graph over the estimate.
  bool converged = true;                  ///< Of the estimate and every resample.
};

/// How a mean, or with covariates a regression, varies with the sample and the search. Each
/// resample is fitted afresh and then laid over the estimate. It reweights the graphs at random
/// (Rubin's Bayesian bootstrap), so that none loses a level of a covariate.
///
/// For unlabelled graphs it costs a fit, and memory for the terms, for each resample.
/// @throws std::invalid_argument as the fit does, and for an option out of range.
[[nodiscard]] BootstrapResult bootstrap(const Covariates& covariates, const Population& graphs,
                                        const BootstrapOptions& options = {},
                                        const GraphRegressionOptions& fit = {},
                                        std::span<const double> sample_weight = {},
                                        const Progress& progress = {});

[[nodiscard]] inline BootstrapResult bootstrap(const Population& graphs,
                                               const BootstrapOptions& options = {},
                                               const FrechetMeanOptions& fit = {},
                                               std::span<const double> sample_weight = {},
                                               const Progress& progress = {}) {
  return bootstrap({}, graphs, options, {fit}, sample_weight, progress);
}

}  // namespace graphmetry
