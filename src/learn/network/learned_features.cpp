#include "graphmetry/learn/learned_features.hpp"

#include "core/orthonormalize.hpp"
#include "graphmetry/core/error.hpp"
#include "learn/network/feature_scaling.hpp"
#include "learn/network/prediction.hpp"
#include "learn/network/stack.hpp"
#include "learn/network/training.hpp"

namespace graphmetry {
namespace {

constexpr int kMostComponents = 1024;
/// An output with less of the largest variance is rounding, and becomes 0.
constexpr double kLeastVariance = 1e-10;

/// Changes the last layer so that these outputs of it become white.
void whiten(Matrix outputs, Network& network, Monitor& monitor) {
  const Eigen::RowVectorXd mean = outputs.colwise().mean();
  outputs.rowwise() -= mean;
  const Eigenpairs axes = symmetric_eigenpairs(gram_matrix(outputs, monitor) / outputs.rows());
  const Eigen::ArrayXd variances = axes.values.reverse();
  const Vector scales = (variances > kLeastVariance * variances[0]).select(variances.rsqrt(), 0);
  Matrix turn = axes.vectors.rowwise().reverse() * scales.asDiagonal();
  fix_signs(turn);
  FloatMatrix& bias = network.weights.back();
  FloatMatrix& last = network.weights.end()[-2];
  bias = ((bias.cast<double>() - mean) * turn).cast<float>().eval();
  last = (last.cast<double>() * turn).cast<float>().eval();
}

}  // namespace

TrainedNetwork learn_features(const Features& points, std::span<const int> labels,
                              std::optional<int> n_components, const NetworkOptions& options,
                              const Progress& progress) {
  check_options(options, Level::nodes);
  require(options.layer == Layer::dense, "learned features have dense layers");
  require(points.columns() > 0, "the points have no coordinates");
  require(options.batch_size >= 4, "batch_size must be at least 4; got ", options.batch_size);
  Network network;
  network.options = options;
  network.task = Task::separation;
  network.outputs = n_components.value_or(0);
  require(!n_components || network.outputs >= 1, "n_components must be positive; got ",
          network.outputs);
  const Loss loss({{labels.begin(), labels.end()}}, points.rows(), "point", network);
  require(network.outputs <= kMostComponents, "n_components must be at most ", kMostComponents,
          "; got ", network.outputs);
  Monitor monitor(progress);
  fit_feature_scaling(points, options, network.scaling, monitor);
  const NodeData data{scaled_features(points, network.scaling, monitor)};
  TrainedNetwork result = train_in_batches(network, data, loss, monitor);
  whiten(predict(result.network, batch_of_items(data, loss.training(), monitor), monitor),
         result.network, monitor);
  return result;
}

Matrix learned_features(const Network& network, const Features& points, const Progress& progress) {
  require(network.task == Task::separation && network.level == Level::nodes &&
              network.options.layer == Layer::dense,
          "the network is not one of learned features");
  Monitor monitor(progress);
  return predict(network, {scaled_features(points, network.scaling, monitor)}, monitor);
}

}  // namespace graphmetry
