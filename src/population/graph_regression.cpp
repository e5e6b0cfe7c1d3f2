#include "graphmetry/population/graph_regression.hpp"

#include "core/blocks.hpp"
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
  LinearModel model(regression_design(covariates, loop.weights(), ridge), loop.weights(),
                    loop.shape(), options.match.node_weight);
  GraphRegressionResult result;
  result.mean_only = fit_mean(loop, options.match.node_weight);
  static_cast<FitSummary&>(result) = loop.fit(model);
  complete(result, loop, model.coefficients());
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
  Matrix predictions = large_matrix(values.rows(), shape.values());
  const auto fill = [&](Index g) {
    // A piece of the row stays in the first cache for all terms.
    constexpr Index kPiece = 1024;
    const auto sum = [&](const double* GraphView::* part, Index size, double* out) {
      for (Index first = 0; first < size; first += kPiece) {
        auto piece = Eigen::RowVectorXd::Map(out + first, std::min(kPiece, size - first));
        piece = Row(intercept.*part + first, piece.size());
        for (Index j = 0; j < values.cols(); ++j) {
          if (values(g, j) != 0) piece += values(g, j) * Row(coef[j].*part + first, piece.size());
        }
      }
    };
    sum(&GraphView::edges, shape.edge_values(), predictions.row(g).data());
    sum(&GraphView::node_attributes, shape.node_values(),
        predictions.row(g).data() + shape.edge_values());
  };
  Monitor monitor;
  parallel_rows(values.rows(), monitor, fill,
                rows_per_block(values.rows(), predictions.size() / 8));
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
