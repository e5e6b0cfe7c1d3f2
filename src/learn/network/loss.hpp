#pragma once

#include "learn/network/batch.hpp"
#include "learn/network/products.hpp"

namespace graphmetry {

/// The checked targets of a training run, and what it minimises.
class Loss {
 public:
  /// Whether each column of values gets a unit variance, or all share one scale.
  enum class Scaling { each, together };

  /// Sets the network's task, unless that is separation, its outputs and the targets' scaling.
  /// `noun` is what has a target, and there are `count` of those.
  Loss(const Targets& targets, Index count, std::string_view noun, Network& network,
       Scaling scaling = Scaling::each);

  [[nodiscard]] const std::vector<int>& training() const { return training_; }
  [[nodiscard]] const std::vector<int>& validation() const { return validation_; }
  /// Whether the loss of a batch is the sum of those of its parts.
  [[nodiscard]] bool is_additive() const { return task_ != Task::separation; }

  /// The sum over the batch's wanted rows. `gradient` becomes `factor` times its derivative.
  double evaluate(const Batch& batch, const Rows& outputs, float factor, const Rows& gradient,
                  Monitor& monitor) const;

 private:
  void take_labels(const Targets& targets, std::string_view noun, Network& network);
  void take_values(const Targets& targets, std::string_view noun, Network& network);
  void hold_out(const Targets& targets, std::string_view noun, const NetworkOptions& options);
  float cross_entropy(int item, const float* outputs, float factor, float* gradient) const;
  float squared_error(int item, const float* outputs, float factor, float* gradient) const;
  [[nodiscard]] double ridge_residual(const Batch& batch, const Rows& outputs, float factor,
                                      const Rows& gradient) const;

  Task task_ = Task::classification;
  int classes_ = 0;
  int outputs_ = 0;
  std::vector<int> labels_;
  FloatMatrix values_;
  std::vector<int> training_;
  std::vector<int> validation_;
};

}  // namespace graphmetry
