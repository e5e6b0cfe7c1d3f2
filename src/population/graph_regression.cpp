#include "graphmetry/population/graph_regression.hpp"

#include "graphmetry/core/error.hpp"
#include "population/linear_model.hpp"

namespace graphmetry {

GraphRegressionResult graph_regression(const Covariates& covariates, const AnyPopulation& graphs,
                                       const GraphRegressionOptions& options,
                                       std::span<const double> sample_weight,
                                       const Progress& progress) {
  AlignAndCompute loop(graphs, sample_weight, options, progress);
  check_regression(covariates, graphs.size(), options.ridge);
  const double ridge = ridge_for_mean_loss(options.ridge, sample_weight, graphs.size());
  return fit_linear(loop, regression_design(covariates, loop.weights(), ridge));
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

std::vector<GraphArray> predicted_graphs(const GraphRegressionResult& model,
                                         const Covariates& covariates) {
  const Matrix rows = predict(model, covariates);
  std::vector<GraphArray> graphs(rows.rows(), model.intercept);
  for (Index g = 0; g < rows.rows(); ++g)
    std::copy_n(rows.row(g).data(), rows.cols(), graphs[g].values.begin());
  return graphs;
}

}  // namespace graphmetry
