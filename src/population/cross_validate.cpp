#include "graphmetry/population/cross_validate.hpp"

#include <cmath>
#include <limits>

#include "population/design.hpp"
#include "population/labels.hpp"
#include "population/newcomer.hpp"

namespace graphmetry {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

struct Predictions {
  std::vector<GraphArray> model;
  std::vector<GraphArray> mean;
};
using FoldFit = std::function<Predictions(const std::vector<Index>&, const std::vector<Index>&)>;

void measure(const std::vector<GraphArray>& predictions, const Population& graphs,
             const std::vector<Index>& held_out, const MatchOptions& match, Monitor& monitor,
             std::vector<double>& distances) {
  const std::vector<GraphView> targets = views_of(predictions);
  const Population part = graphs.subset(held_out);
  check_targets(targets, part.graphs(), match);
  for_each_newcomer(part.size(), match, monitor, [&](Index i, Newcomer& graph) {
    distances[held_out[i]] = std::sqrt(graph.lay_over(targets, part.graphs(), i));
  });
}

void summarise(const std::vector<std::vector<Index>>& blocks, CrossValidationResult& result) {
  Eigen::ArrayX2d sums = Eigen::ArrayX2d::Zero(std::ssize(blocks), 2);
  double count = 0;
  for (Index b = 0; b < sums.rows(); ++b) {
    for (const Index g : blocks[b]) {
      if (std::isnan(result.distances[g])) continue;
      sums.row(b) += Eigen::Array2d(result.distances[g], result.baseline_distances[g]).square();
      ++count;
    }
  }
  result.loss = sums.col(0).sum() / count;
  result.baseline_loss = sums.col(1).sum() / count;
  const double ratio = result.baseline_loss > 0 ? result.loss / result.baseline_loss : kNaN;
  result.r2 = 1 - ratio;
  const auto units = static_cast<double>(sums.rows());
  result.r2_error = ((sums.col(0) - ratio * sums.col(1)) / sums.col(1).sum()).matrix().norm() *
                    std::sqrt(units / (units - 1));
}

CrossValidationResult run_folds(const FoldFit& fit, const Population& graphs,
                                const CrossValidationOptions& options, const MatchOptions& match,
                                const Matrix& design, const Progress& progress) {
  const std::vector<std::vector<Index>> blocks = blocks_or_singles(options.blocks, graphs.size());
  require(options.n_folds >= 2 && options.n_folds <= std::ssize(blocks),
          "n_folds must be between 2 and the number of ",
          options.blocks.empty() ? "graphs, " : "blocks, ", blocks.size(), "; got ",
          options.n_folds);
  const std::vector<double> unknown(graphs.size(), kNaN);
  CrossValidationResult result{std::vector<int>(graphs.size()), unknown, unknown};
  Permutation order = identity_permutation(static_cast<int>(blocks.size()));
  Random(match.random_state).stream(-5).shuffle(order);
  for (int place = 0; place < std::ssize(order); ++place) {
    for (const Index g : blocks[order[place]]) result.folds[g] = place % options.n_folds;
  }

  Monitor monitor(progress);
  for (int fold = 0; fold < options.n_folds; ++fold) {
    std::vector<Index> training;
    std::vector<Index> held_out;
    for (Index g = 0; g < graphs.size(); ++g)
      (result.folds[g] == fold ? held_out : training).push_back(g);
    keep_levels_in_training(design, training, held_out, options.blocks);
    if (held_out.empty()) continue;
    const Predictions predictions = fit(training, held_out);
    measure(predictions.model, graphs, held_out, match, monitor, result.distances);
    measure(predictions.mean, graphs, held_out, match, monitor, result.baseline_distances);
  }
  summarise(blocks, result);
  require(
      !std::isnan(result.loss),
      "no graph can be predicted from the other folds, since those lack its level of a covariate");
  return result;
}

}  // namespace

CrossValidationResult cross_validate(const Predictor& predictor, const Population& graphs,
                                     const CrossValidationOptions& options, const FitOptions& fit,
                                     const Matrix& design, const Progress& progress) {
  const FoldFit both = [&](const std::vector<Index>& training, const std::vector<Index>& held_out) {
    return Predictions{predictor(training, held_out),
                       {frechet_mean(graphs.subset(training), fit, {}, progress).mean}};
  };
  return run_folds(both, graphs, options, fit.match, design, progress);
}

CrossValidationResult cross_validate(const Covariates& covariates, const Population& graphs,
                                     const CrossValidationOptions& options,
                                     const GraphRegressionOptions& fit, const Progress& progress) {
  check_regression(covariates, graphs.size(), fit.ridge);
  const FoldFit both = [&](const std::vector<Index>& training, const std::vector<Index>& held_out) {
    const GraphRegressionResult model =
        graph_regression(covariates.subset(training), graphs.subset(training), fit, {}, progress);
    return Predictions{predicted_graphs(model, covariates.subset(held_out)),
                       {model.mean_only.mean}};
  };
  return run_folds(both, graphs, options, fit.match, covariates.values, progress);
}

}  // namespace graphmetry
