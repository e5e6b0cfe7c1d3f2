#pragma once

#include "graphmetry/learn/network.hpp"
#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct NeuralRegressionOptions : FitOptions {
  std::vector<int> hidden{64, 64};  ///< At least one layer.
  Activation activation = Activation::tanh;
  double learning_rate = 0.01;
  int max_epochs = 300;  ///< Of each training between two alignments.
  int batch_size = 32;
  /// The share of the graphs that stops a training early. They do count for the last layer.
  double validation_fraction = 0.15;
};

/// The coefficients are the network's last layer. `loss_history` is that of the best round so far.
struct NeuralRegressionResult : GraphRegressionResult {
  Network basis;  ///< From the covariates to the last hidden layer.
};

/// A dense network from covariates to graphs. It starts from a Gaussian process's alignment. Then
/// gradient steps under fixed permutations alternate with matching each graph to its prediction,
/// for which the last layer is solved as a ridge regression that leaves the graph out.
/// @throws std::invalid_argument as `graph_regression` does.
[[nodiscard]] NeuralRegressionResult neural_regression(const Covariates& covariates,
                                                       const Population& graphs,
                                                       const NeuralRegressionOptions& options = {},
                                                       const Progress& progress = {});

/// What `predict` takes in place of the covariates.
[[nodiscard]] Covariates features_of(const Network& basis, const Covariates& covariates);

}  // namespace graphmetry
