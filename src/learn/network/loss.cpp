#include "learn/network/loss.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {
namespace {

constexpr int kMostOutputs = 10'000;
/// Smaller probabilities would only make denormal gradients.
constexpr float kLeastExponent = -30;
/// For each point of a batch.
constexpr double kRidge = 1e-2;
constexpr Index kOutputWork = 100;

}  // namespace

Loss::Loss(const Targets& targets, Index count, std::string_view noun, Network& network,
           Scaling scaling) {
  const bool values = targets.values.size() > 0;
  require(!values || targets.labels.empty(), "give either labels or values as targets");
  const Index given = values ? targets.values.rows() : std::ssize(targets.labels);
  require(given == count, "there are ", count, " ", noun, "s, but ", values ? "targets" : "labels",
          " for ", given);
  if (values) {
    take_values(targets, noun, network);
  } else {
    take_labels(targets, noun, network);
  }
  if (const double largest = values ? network.target_scales.maxCoeff() : 0;
      scaling == Scaling::together && largest > 0) {
    values_ = values_ * (network.target_scales / largest).cast<float>().asDiagonal();
    network.target_scales.setConstant(largest);
  }
  task_ = network.task;
  outputs_ = network.outputs;
  require(outputs_ <= kMostOutputs, "there may be at most ", kMostOutputs,
          " classes or outputs; got ", outputs_);
  hold_out(targets, noun, network.options);
}

void Loss::take_labels(const Targets& targets, std::string_view noun, Network& network) {
  labels_ = targets.labels;
  for (int item = 0; item < std::ssize(labels_); ++item) {
    require(labels_[item] >= -1 && labels_[item] < kMostOutputs, "there may be at most ",
            kMostOutputs, " classes, numbered from 0; ", noun, " ", item, " has ", labels_[item]);
    if (labels_[item] >= 0) training_.push_back(item);
    classes_ = std::max(classes_, labels_[item] + 1);
  }
  require(classes_ >= 2, "the known labels must be of at least two classes; got ",
          classes_ == 1 ? "one class" : "none");
  if (network.task != Task::separation) {
    network.task = Task::classification;
    network.outputs = classes_;
  } else if (network.outputs == 0) {
    network.outputs = classes_ - 1;
  }
}

void Loss::take_values(const Targets& targets, std::string_view noun, Network& network) {
  const Matrix& values = targets.values;
  for (int item = 0; item < values.rows(); ++item) {
    require(!values.row(item).array().isInf().any(), "the target of ", noun, " ", item,
            " is infinite");
    if (!values.row(item).array().isNaN().all()) training_.push_back(item);
  }
  network.task = Task::regression;
  network.outputs = static_cast<int>(values.cols());
  network.target_centres.resize(values.cols());
  network.target_scales.resize(values.cols());
  values_.resize(values.rows(), values.cols());
  for (Index c = 0; c < values.cols(); ++c) {
    const double unit = unit_of(values.middleCols(c, 1));
    const Eigen::ArrayXd column = values.col(c) / unit;
    const auto known = static_cast<double>((!column.isNaN()).count());
    require(known > 0, "target ", c, " is known for no ", noun);
    const double mean = column.isNaN().select(0, column).sum() / known;
    const double spread = std::sqrt(column.isNaN().select(0, column - mean).square().sum() / known);
    network.target_centres[c] = mean * unit;
    network.target_scales[c] = spread * unit;
    values_.col(c) = ((column - mean) / (spread > 0 ? spread : 1)).cast<float>();
  }
}

void Loss::hold_out(const Targets& targets, std::string_view noun, const NetworkOptions& options) {
  validation_ = targets.validation;
  if (validation_.empty() && options.validation_fraction > 0) {
    // Evenly from each class, but never its first.
    std::vector<int> order = training_;
    Random(options.random_state).stream(1).shuffle(order);
    const auto class_of = [&](int item) { return labels_.empty() ? 0 : labels_[item]; };
    std::ranges::stable_sort(order, {}, class_of);
    double due = 0.5;
    for (std::size_t k = 0; k < order.size(); ++k) {
      due += options.validation_fraction;
      if (due < 1 || k == 0 || class_of(order[k]) != class_of(order[k - 1])) continue;
      validation_.push_back(order[k]);
      --due;
    }
    require(!validation_.empty(), "validation_fraction = ", options.validation_fraction, " of ",
            order.size(), " known ", noun, "s leaves none to validate on");
  }
  std::ranges::sort(validation_);
  validation_.erase(std::ranges::unique(validation_).begin(), validation_.end());
  for (const int item : validation_)
    require(std::ranges::binary_search(training_, item), noun, " ", item,
            " is to validate on, but has no known target");
  std::erase_if(training_, [&](int item) { return std::ranges::binary_search(validation_, item); });
  require(!training_.empty(), "all known ", noun,
          "s are to validate on, and none is left to train on");
}

float Loss::cross_entropy(int item, const float* outputs, float factor, float* gradient) const {
  const float largest = *std::max_element(outputs, outputs + outputs_);
  float total = 0;
  for (int c = 0; c < outputs_; ++c)
    total += gradient[c] = std::exp(std::max(outputs[c] - largest, kLeastExponent));
  for (int c = 0; c < outputs_; ++c) gradient[c] *= factor / total;
  gradient[labels_[item]] -= factor;
  return std::log(total) + (largest - outputs[labels_[item]]);
}

float Loss::squared_error(int item, const float* outputs, float factor, float* gradient) const {
  const auto count = static_cast<float>(outputs_);
  float sum = 0;
  for (int c = 0; c < outputs_; ++c) {
    const float error = std::isnan(values_(item, c)) ? 0 : outputs[c] - values_(item, c);
    gradient[c] = 2 * factor * error / count;
    sum += error * error;
  }
  return sum / count;
}

// |F|^2 less the objective. The coefficients are optimal, so they count as fixed in the derivative.
double Loss::ridge_residual(const Batch& batch, const Rows& outputs, float factor,
                            const Rows& gradient) const {
  Matrix features = outputs.matrix().leftCols(outputs_).cast<double>();
  Matrix residuals = Matrix::Zero(features.rows(), classes_);
  for (Index row = 0; row < features.rows(); ++row) residuals(row, labels_[batch.wanted[row]]) = 1;
  features.rowwise() -= features.colwise().mean().eval();
  residuals.rowwise() -= residuals.colwise().mean().eval();
  const double ridge = kRidge * static_cast<double>(features.rows());
  Matrix gram = ridge * Matrix::Identity(outputs_, outputs_);
  Matrix coefficients = Matrix::Zero(outputs_, classes_);
  add_transposed_product(features, features, gram);
  add_transposed_product(features, residuals, coefficients);
  gram.llt().solveInPlace(coefficients);
  Matrix fitted(residuals.rows(), classes_);
  multiply(features, coefficients, fitted);
  residuals -= fitted;
  multiply_by_transposed(residuals, coefficients, features);
  gradient.matrix().leftCols(outputs_) = -2 * factor * features.cast<float>();
  return residuals.squaredNorm() + ridge * coefficients.squaredNorm();
}

double Loss::evaluate(const Batch& batch, const Rows& outputs, float factor, const Rows& gradient,
                      Monitor& monitor) const {
  gradient.matrix().setZero();
  if (task_ == Task::separation) return ridge_residual(batch, outputs, factor, gradient);
  const Index count = std::ssize(batch.rows);
  float total = 0;
  sum_row_blocks(count, count * outputs_ * kOutputWork, {&total, 1, 1}, monitor,
                 [&](Index begin, Index end, float* sum) {
                   double own = 0;
                   for (Index k = begin; k < end; ++k) {
                     const float* from = outputs.row(batch.rows[k]);
                     float* to = gradient.row(batch.rows[k]);
                     own += task_ == Task::regression
                                ? squared_error(batch.wanted[k], from, factor, to)
                                : cross_entropy(batch.wanted[k], from, factor, to);
                   }
                   *sum += static_cast<float>(own);
                 });
  return total;
}

}  // namespace graphmetry
