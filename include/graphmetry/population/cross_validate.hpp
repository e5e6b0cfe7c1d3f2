#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct CrossValidationOptions {
  int n_folds = 5;  ///< At least 2, and at most the number of graphs or blocks.
  /// Empty, or each graph's subject, from 0. The graphs of a block are held out together.
  std::vector<int> blocks = {};
};

struct CrossValidationResult {
  std::vector<int> folds;
  /// From each graph to its prediction by the other folds. NaN if those lack its level of a
  /// covariate; it then helps to fit instead.
  std::vector<double> distances;
  std::vector<double> baseline_distances;  ///< The same to the other folds' mean.
  double loss = 0;                         ///< The mean of the squared distances.
  double baseline_loss = 0;
  double r2 = 0;        ///< 1 - loss / baseline_loss; NaN if that is 0.
  double r2_error = 0;  ///< Its standard error, as if the blocks' errors were independent.
  /// Of every fit but those of a `Predictor`.
  bool converged = true;
};

/// Fits a model to the graphs numbered `training`, and returns a prediction for each of `held_out`
/// or one for all.
using Predictor = std::function<std::vector<GraphArray>(const std::vector<Index>& training,
                                                        const std::vector<Index>& held_out)>;

/// The error of any model on graphs that it has not seen, beside that of the mean. `fit` is for
/// that mean, the folds and the matching. `design` holds the covariates, as for `conformal_split`.
[[nodiscard]] CrossValidationResult cross_validate(const Predictor& predictor,
                                                   const Population& graphs,
                                                   const CrossValidationOptions& options = {},
                                                   const FitOptions& fit = {},
                                                   const Matrix& design = {},
                                                   const Progress& progress = {});

/// Of a regression.
[[nodiscard]] CrossValidationResult cross_validate(const Covariates& covariates,
                                                   const Population& graphs,
                                                   const CrossValidationOptions& options = {},
                                                   const GraphRegressionOptions& fit = {},
                                                   const Progress& progress = {});

}  // namespace graphmetry
