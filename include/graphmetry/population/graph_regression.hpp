#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/population/frechet_mean.hpp"

namespace graphmetry {

/// One row for each graph. A categorical covariate takes a 0/1 column for each level but one.
struct Covariates {
  Matrix values;
  std::vector<std::string> names = {};  ///< Empty, or one for each column; used in errors.

  [[nodiscard]] Covariates subset(std::span<const Index> rows) const {
    return {values(rows, Eigen::indexing::all), names};
  }
};

struct GraphRegressionOptions : FitOptions {
  /// Minimise the weighted sum of squared distances plus `ridge` times the squared norm of the
  /// coefficients, the intercept left out; not negative.
  double ridge = 0;
};

struct GraphRegressionResult : FitSummary {
  GraphArray intercept;
  std::vector<GraphArray> coef;  ///< The change of the graph for a unit of each covariate.
  FrechetMeanResult mean_only;   ///< What `frechet_mean` gives for the same options.
  double r2 = 0;                 ///< 1 - loss / mean_only.variance; NaN if that variance is 0.
};

/// Least-squares regression of unlabelled graphs on covariates (Calissano, Feragen and Vantini).
/// One start is the alignment of the Fréchet mean, so its loss is at most the mean's variance.
/// @throws std::invalid_argument as `frechet_mean` does, and for covariates that are not finite,
///   not one row a graph, or linearly dependent while `ridge` is 0.
[[nodiscard]] GraphRegressionResult graph_regression(const Covariates& covariates,
                                                     const AnyPopulation& graphs,
                                                     const GraphRegressionOptions& options = {},
                                                     std::span<const double> sample_weight = {},
                                                     const Progress& progress = {});

/// `intercept + sum of covariate * coef`, as one row in the flat layout for each row of covariates.
/// @throws std::invalid_argument for covariates that are not finite or not one column a
/// coefficient.
[[nodiscard]] Matrix predict(const GraphView& intercept, std::span<const GraphView> coef,
                             const Covariates& covariates);

[[nodiscard]] inline Matrix predict(const GraphRegressionResult& model,
                                    const Covariates& covariates) {
  return predict(model.intercept, views_of(model.coef), covariates);
}

/// The same as graphs, with the roles and names of the model's slots.
[[nodiscard]] std::vector<GraphArray> predicted_graphs(const GraphRegressionResult& model,
                                                       const Covariates& covariates);

}  // namespace graphmetry
