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
                    loop.weights(), loop.shape(), options.match.node_weight);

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

Matrix predict(const GraphView& intercept, std::span<const GraphView> coef,
               const Covariates& covariates) {
  const Matrix& values = covariates.values;
  require(values.cols() == std::ssize(coef), "there are ", values.cols(),
          " covariates, but the model was fitted on ", coef.size());
  check_covariates(covariates);
  const GraphShape shape = intercept.shape;
  for (const GraphView& slope : coef) {
    require(slope.shape == shape, "the coefficients and the intercept differ in shape");
  }
  // Entry by entry, so that a prediction is exactly symmetric if the model is, and does not depend
  // on the other rows.
  using Row = Eigen::Map<const Eigen::RowVectorXd>;
  Matrix predictions = Matrix::Zero(values.rows(), shape.values());
  for (Index g = 0; g < values.rows(); ++g) {
    const auto add = [&](double factor, const GraphView& graph) {
      if (factor == 0) return;
      predictions.row(g).head(shape.edge_values()) +=
          factor * Row(graph.edges, shape.edge_values());
      predictions.row(g).tail(shape.node_values()) +=
          factor * Row(graph.node_attributes, shape.node_values());
    };
    add(1, intercept);
    for (Index j = 0; j < values.cols(); ++j) add(values(g, j), coef[j]);
  }
  return predictions;
}

}  // namespace graphmetry
