#include "graphmetry/population/aligned_regression.hpp"

#include <cmath>

#include "graphmetry/core/error.hpp"
#include "population/basis_model.hpp"
#include "population/entries.hpp"
#include "population/sample_model.hpp"

namespace graphmetry {
namespace {

Matrix checked(Matrix predictions, Index rows, Index entries) {
  require(predictions.rows() == rows && predictions.cols() == entries,
          "the regressor must predict ", rows, " x ", entries,
          " values, one for each graph and entry; got ", predictions.rows(), " x ",
          predictions.cols());
  require(predictions.allFinite(), "the regressor predicted a value that is not finite");
  return predictions;
}

/// A flexible regression follows each graph that it has seen, and would keep its order for good.
class CrossFitted final : public SampleModel {
 public:
  CrossFitted(const Learner& learner, const Entries& entries, Index graphs, int folds,
              std::uint64_t seed)
      : learner_(learner),
        entries_(entries),
        folds_(folds),
        order_(identity_permutation(static_cast<int>(graphs))),
        predictions_(graphs, entries.size()) {
    Random(seed).stream(-7).shuffle(order_);
  }

  double refit(const AlignedSample& sample) override {
    const Matrix responses = entries_.gather(sample).transpose();
    for (int fold = 0; fold < folds_; ++fold) {
      std::vector<Index> training;
      std::vector<Index> wanted;
      for (Index g = 0; g < sample.size(); ++g)
        (order_[g] % folds_ == fold ? wanted : training).push_back(g);
      predictions_(wanted, Eigen::indexing::all) =
          checked(learner_(training, responses(training, Eigen::indexing::all), wanted),
                  std::ssize(wanted), entries_.size());
    }
    return ((responses - predictions_).cwiseAbs2() * entries_.weights()).mean();
  }

  void write_fitted(Index graph, double* row) const override {
    entries_.to_row(predictions_.row(graph), row);
  }
  [[nodiscard]] bool is_costly() const override { return true; }

 private:
  const Learner& learner_;
  const Entries& entries_;
  int folds_;
  Permutation order_;
  Matrix predictions_;
};

}  // namespace

AlignedRegressionResult aligned_regression(const Learner& learner, const Covariates& covariates,
                                           const Population& graphs,
                                           const AlignedRegressionOptions& options,
                                           const Progress& progress) {
  AlignAndCompute loop(graphs, {}, options, progress);
  check_regression(covariates, graphs.size(), 0);
  const bool labelled = loop.sample().is_labelled();
  require(labelled || (options.n_folds >= 2 && options.n_folds <= graphs.size()),
          "n_folds must be between 2 and the number of graphs, ", graphs.size(), "; got ",
          options.n_folds);
  const Entries entries(loop.shape(), graphs.directed(), options.match.node_weight);
  AlignedRegressionResult result;
  result.mean_only = align_smoothly(loop, covariates);
  if (labelled) {
    static_cast<FitSummary&>(result) = result.mean_only;
  } else {
    CrossFitted model(learner, entries, graphs.size(), options.n_folds, options.match.random_state);
    static_cast<FitSummary&>(result) = loop.fit(model);
  }

  Matrix responses(graphs.size(), entries.size());
  std::vector<Index> all(graphs.size());
  for (Index g = 0; g < graphs.size(); ++g) {
    all[g] = g;
    const GraphArray laid = permuted(graphs[g], result.permutations[g]);
    responses.row(g) =
        entries.to_columns(Matrix::Map(laid.values.data(), 1, laid.shape.values())).transpose();
  }
  const Vector squared =
      (responses - checked(learner(all, responses, all), graphs.size(), entries.size()))
          .cwiseAbs2() *
      entries.weights();
  Vector::Map(result.distances.data(), graphs.size()) = squared.cwiseSqrt();
  result.loss = squared.mean();
  if (labelled) result.loss_history = {result.loss};
  result.directed = graphs.directed();
  result.r2 = explained(result.loss, result.mean_only.variance);
  return result;
}

Matrix responses_as_graphs(const Matrix& responses, GraphShape shape, bool directed) {
  const Entries entries(shape, directed, 1);
  return entries.to_rows(checked(responses, responses.rows(), entries.size()).transpose());
}

}  // namespace graphmetry
