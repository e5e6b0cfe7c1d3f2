#include "graphmetry/population/cross_validate.hpp"

#include <cmath>

#include "core/numbers.hpp"
#include "population/aligned_sample.hpp"
#include "population/design.hpp"
#include "population/isometry.hpp"
#include "population/labels.hpp"
#include "population/linear_model.hpp"
#include "population/newcomer.hpp"

namespace graphmetry {
namespace {

/// Of all folds together. With more, their sums would take longer than separate fits.
constexpr Index kMostSmootherTerms = 120;

struct Predictions {
  std::vector<GraphArray> model;
  std::vector<GraphArray> mean;
  bool converged;
};
using FoldFit = std::function<Predictions(const std::vector<Index>&, const std::vector<Index>&)>;

void measure(const std::vector<GraphArray>& predictions, const Population& graphs,
             const std::vector<Index>& held_out, const MatchOptions& match, Monitor& monitor,
             std::vector<double>& distances) {
  const std::vector<GraphView> targets = views_of(predictions);
  const Population part = graphs.subset(held_out);
  check_targets(targets, part, match);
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

/// `visit(fold, training, held_out, result)` or `finish(result)` sets the distances.
template <class Visit, class Finish>
CrossValidationResult with_folds(Index graphs, const CrossValidationOptions& options,
                                 std::uint64_t seed, const Matrix& design, const Visit& visit,
                                 const Finish& finish) {
  const std::vector<std::vector<Index>> blocks = blocks_or_singles(options.blocks, graphs);
  require(options.n_folds >= 2 && options.n_folds <= std::ssize(blocks),
          "n_folds must be between 2 and the number of ",
          options.blocks.empty() ? "graphs, " : "blocks, ", blocks.size(), "; got ",
          options.n_folds);
  const std::vector<double> unknown(graphs, kNaN);
  CrossValidationResult result{std::vector<int>(graphs), unknown, unknown};
  Permutation order = identity_permutation(static_cast<int>(blocks.size()));
  Random(seed).stream(-5).shuffle(order);
  for (int place = 0; place < std::ssize(order); ++place) {
    for (const Index g : blocks[order[place]]) result.folds[g] = place % options.n_folds;
  }

  for (int fold = 0; fold < options.n_folds; ++fold) {
    std::vector<Index> training;
    std::vector<Index> held_out;
    for (Index g = 0; g < graphs; ++g) (result.folds[g] == fold ? held_out : training).push_back(g);
    keep_levels_in_training(design, training, held_out, options.blocks);
    if (!held_out.empty()) visit(fold, training, held_out, result);
  }
  finish(result);
  summarise(blocks, result);
  require(
      !std::isnan(result.loss),
      "no graph can be predicted from the other folds, since those lack its level of a covariate");
  return result;
}

CrossValidationResult run_folds(const FoldFit& fit, const Population& graphs,
                                const CrossValidationOptions& options, const MatchOptions& match,
                                const Matrix& design, const Progress& progress) {
  Monitor monitor(progress);
  const auto fit_and_measure = [&](int /*fold*/, const std::vector<Index>& training,
                                   const std::vector<Index>& held_out,
                                   CrossValidationResult& result) {
    const Predictions predictions = fit(training, held_out);
    result.converged = result.converged && predictions.converged;
    measure(predictions.model, graphs, held_out, match, monitor, result.distances);
    measure(predictions.mean, graphs, held_out, match, monitor, result.baseline_distances);
  };
  return with_folds(graphs.size(), options, match.random_state, design, fit_and_measure,
                    [](const CrossValidationResult& /*result*/) {});
}

/// Predicts each labelled graph from the other folds. All folds together take two passes.
class HeldOutSmoother {
 public:
  HeldOutSmoother(Index graphs, Index folds, Index terms)
      : terms_(terms), basis_(Matrix::Zero(graphs, 1 + folds * terms)), weighted_basis_(basis_) {
    basis_.col(0).setOnes();
  }

  /// `fitted` is the design of the training graphs, and `rows` are the others' covariates.
  void add(int fold, const Design& fitted, const std::vector<Index>& training,
           const std::vector<Index>& held_out, const Matrix& rows) {
    const auto own = Eigen::seqN(1 + fold * terms_, terms_);
    weighted_basis_(training, own) = fitted.basis / training.size();
    basis_(held_out, own) =
        (rows * fitted.to_coef.bottomRows(terms_ - 1)).rowwise() + fitted.to_coef.row(0);
    held_out_.append_range(held_out);
  }

  void measure(AlignedSample& sample, std::vector<double>& distances) const {
    LinearModel model(basis_, weighted_basis_, sample.shape(), sample.options().node_weight);
    model.reset(sample.aligned(0));
    sample.round(model);
    sample.measure(model);
    for (const Index g : held_out_) distances[g] = std::sqrt(sample.squared_distances()[g]);
  }

 private:
  Index terms_;
  Matrix basis_;
  Matrix weighted_basis_;
  std::vector<Index> held_out_;
};

CrossValidationResult smooth_folds(const Covariates& covariates, const Population& graphs,
                                   const CrossValidationOptions& options,
                                   const GraphRegressionOptions& fit, const Progress& progress) {
  const AlignAndCompute loop(graphs, {}, fit, progress);
  HeldOutSmoother model(graphs.size(), options.n_folds, 1 + covariates.values.cols());
  HeldOutSmoother mean(graphs.size(), options.n_folds, 1);
  const auto add = [&](int fold, const std::vector<Index>& training,
                       const std::vector<Index>& held_out,
                       const CrossValidationResult& /*result*/) {
    const Index count = std::ssize(training);
    const std::vector<double> weights(count, 1 / static_cast<double>(count));
    model.add(fold,
              regression_design(covariates.subset(training), weights,
                                ridge_for_mean_loss(fit.ridge, {}, count)),
              training, held_out, covariates.subset(held_out).values);
    mean.add(fold, mean_design(count), training, held_out, Matrix(held_out.size(), 0));
  };
  return with_folds(graphs.size(), options, fit.match.random_state, covariates.values, add,
                    [&](CrossValidationResult& result) {
                      model.measure(loop.sample(), result.distances);
                      mean.measure(loop.sample(), result.baseline_distances);
                    });
}

}  // namespace

CrossValidationResult cross_validate(const Predictor& predictor, const Population& graphs,
                                     const CrossValidationOptions& options, const FitOptions& fit,
                                     const Matrix& design, const Progress& progress) {
  const FoldFit both = [&](const std::vector<Index>& training, const std::vector<Index>& held_out) {
    std::vector<GraphArray> predicted = predictor(training, held_out);
    const FrechetMeanResult baseline = frechet_mean(graphs.subset(training), fit, {}, progress);
    return Predictions{std::move(predicted), {baseline.mean}, baseline.converged};
  };
  return run_folds(both, graphs, options, fit.match, design, progress);
}

CrossValidationResult cross_validate(const Covariates& covariates, const Population& graphs,
                                     const CrossValidationOptions& options,
                                     const GraphRegressionOptions& fit, const Progress& progress) {
  check_regression(covariates, graphs.size(), fit.ridge);
  if (const auto small = small_isometry(graphs, fit.match, progress)) {
    GraphRegressionOptions same = fit;
    same.match = small->match;
    return cross_validate(covariates, small->graphs, options, same, progress);
  }
  if (fit.match.matcher == MatcherKind::identity && options.n_folds > 0 &&
      options.n_folds * (1 + covariates.values.cols()) <= kMostSmootherTerms)
    return smooth_folds(covariates, graphs, options, fit, progress);
  const FoldFit both = [&](const std::vector<Index>& training, const std::vector<Index>& held_out) {
    const GraphRegressionResult model =
        graph_regression(covariates.subset(training), graphs.subset(training), fit, {}, progress);
    return Predictions{predicted_graphs(model, covariates.subset(held_out)),
                       {model.mean_only.mean},
                       model.converged && model.mean_only.converged};
  };
  return run_folds(both, graphs, options, fit.match, covariates.values, progress);
}

}  // namespace graphmetry
