#include "graphmetry/population/graph_regression.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "graphmetry/core/error.hpp"
#include "population/linear_model.hpp"

namespace graphmetry {

GraphRegressionResult graph_regression(const Covariates& covariates, const Population& graphs,
                                       const GraphRegressionOptions& options,
                                       std::span<const double> sample_weight,
                                       const Progress& progress) {
  AlignAndCompute loop(graphs, sample_weight, options, progress);
  require(options.ridge >= 0 && std::isfinite(options.ridge),
          "ridge must be finite and not negative; got ", options.ridge);
  require(covariates.values.rows() == graphs.size(), "the covariates have ",
          covariates.values.rows(), " rows, but there are ", graphs.size(), " graphs");
  require(covariates.values.cols() > 0, "there are no covariates; a model without any is the mean");
  check_covariates(covariates);
  const double total_weight =
      sample_weight.empty() ? static_cast<double>(graphs.size())
                            : std::accumulate(sample_weight.begin(), sample_weight.end(), 0.0);
  LinearModel model(regression_design(covariates, loop.weights(), options.ridge / total_weight),
                    loop, options.match.node_weight);

  GraphRegressionResult result;
  result.mean_only = fit_mean(loop, options.match.node_weight);
  static_cast<FitSummary&>(result) = loop.fit(model);
  const Matrix coefficients = model.coefficients();
  result.intercept = loop.to_graph(coefficients.topRows(1));
  for (Index j = 1; j < coefficients.rows(); ++j) {
    result.coef.push_back(loop.to_graph(coefficients.middleRows(j, 1)));
  }
  const double variance = result.mean_only.variance;
  result.r2 = variance > 0 ? 1 - result.loss / variance : std::numeric_limits<double>::quiet_NaN();
  return result;
}

Matrix predict(const GraphRegressionResult& model, const Covariates& covariates) {
  const Matrix& values = covariates.values;
  require(values.cols() == std::ssize(model.coef), "there are ", values.cols(),
          " covariates, but the model was fitted on ", model.coef.size());
  check_covariates(covariates);
  const auto as_row = [](const GraphArray& graph) {
    return Eigen::Map<const Eigen::RowVectorXd>(graph.values.data(), std::ssize(graph.values));
  };
  // Entry by entry, so that a prediction is exactly symmetric if the model is, and does not depend
  // on the other rows.
  Matrix predictions(values.rows(), model.intercept.shape.values());
  for (Index g = 0; g < values.rows(); ++g) {
    predictions.row(g) = as_row(model.intercept);
    for (Index j = 0; j < values.cols(); ++j) {
      if (values(g, j) != 0) predictions.row(g) += values(g, j) * as_row(model.coef[j]);
    }
  }
  return predictions;
}

}  // namespace graphmetry
