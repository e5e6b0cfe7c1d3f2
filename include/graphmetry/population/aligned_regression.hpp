#pragma once

#include <functional>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

/// Fits any regression to the graphs numbered `training`, whose `responses` have a row each, and
/// returns its predictions for those in `wanted`. A row holds the entries that are free to differ.
using Learner = std::function<Matrix(const std::vector<Index>& training, const Matrix& responses,
                                     const std::vector<Index>& wanted)>;

struct AlignedRegressionOptions : FitOptions {
  AlignedRegressionOptions() { tol = 1e-3; }

  int n_folds = 4;  ///< A graph is aligned to what the other folds predict for it; at least 2.
};

/// `loss` is that of the last call of the learner, on all graphs. `loss_history` is that of the
/// predictions from other folds, in the best round so far.
struct AlignedRegressionResult : FitSummary {
  FrechetMeanResult mean_only;
  bool directed = false;
  double r2 = 0;
};

/// Puts a regression of the caller's into the loop, starting from a Gaussian process's alignment.
/// A round calls it once for each fold, and a last call fits all graphs as the best round had them.
[[nodiscard]] AlignedRegressionResult aligned_regression(
    const Learner& learner, const Covariates& covariates, const Population& graphs,
    const AlignedRegressionOptions& options = {}, const Progress& progress = {});

/// From a learner's predictions to rows in the flat layout.
[[nodiscard]] Matrix responses_as_graphs(const Matrix& responses, GraphShape shape, bool directed);

}  // namespace graphmetry
