#pragma once

#include <optional>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

enum class Family {
  binary,  ///< Edges are 0 or 1, with a logit link.
  counts,  ///< Edges are not negative, with a log link.
};

struct GeneralizedRegressionOptions : FitOptions {
  Family family = Family::binary;
  /// Times the squared slopes of the standardised covariates, beside the graphs' total deviance.
  /// By default it is chosen by the evidence.
  std::optional<double> ridge = {};
};

/// The edges' coefficients are on the link's scale; the intercept is infinite for a kind of entry
/// that never varies, such as loops. Node attributes are linear. `loss` and `distances` refer to
/// the expected graphs, and `loss_history` to the penalised deviance of the best round so far.
struct GeneralizedRegressionResult : GraphRegressionResult {
  double deviance = 0;  ///< Of the edges, per graph.
  double ridge = 0;
};

/// Logistic or Poisson regression of each edge. A graph is matched against the linear predictor of
/// the others, which is what lowers the deviance. A weak prior, worth half a graph or half a count,
/// keeps rare edges finite. It needs about five times the memory of the population.
/// @throws std::invalid_argument as `graph_regression` does, and for an edge outside the family.
[[nodiscard]] GeneralizedRegressionResult generalized_regression(
    const Covariates& covariates, const Population& graphs,
    const GeneralizedRegressionOptions& options = {}, std::span<const double> sample_weight = {},
    const Progress& progress = {});

/// Turns what `predict` gives for such a model into expected graphs.
/// @throws std::invalid_argument if a count overflows.
[[nodiscard]] Matrix expected_graphs(Family family, GraphShape shape, Matrix predictors);

/// `mean` is the majority vote, in which a tie is no edge. Squared distances to it are Hamming's.
struct BinaryMeanResult : FrechetMeanResult {
  GraphArray probabilities;  ///< The weighted share of the aligned graphs that have each edge.
};

/// The same model without covariates.
[[nodiscard]] BinaryMeanResult binary_mean(const Population& graphs, const FitOptions& options = {},
                                           std::span<const double> sample_weight = {},
                                           const Progress& progress = {});

}  // namespace graphmetry
