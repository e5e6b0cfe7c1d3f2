#pragma once

#include <memory>

#include "learn/network/batch.hpp"
#include "learn/network/products.hpp"

namespace graphmetry {

/// A matrix within the one array of a network's parameters.
struct Parameter {
  Index offset;
  Index rows;
  Index width;
  Index used;  ///< The columns from here on only fill up a vector, and stay 0.
  bool is_bias;

  [[nodiscard]] Rows in(float* all) const { return {all + offset, rows, width}; }
};

struct Width {
  Index all;
  Index used = all;
};

class ParameterLayout {
 public:
  Parameter add(Index rows, Width width, bool is_bias = false) {
    parameters_.push_back({size_, rows, width.all, width.used, is_bias});
    size_ += (rows * width.all + kAlignment - 1) / kAlignment * kAlignment;
    return parameters_.back();
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return parameters_; }

 private:
  static constexpr Index kAlignment = 16;

  Index size_ = 0;
  std::vector<Parameter> parameters_;
};

struct Pass {
  const Batch& batch;
  float* weights;
  float* gradients;  ///< Going backward adds to them.
  Monitor& monitor;
};

/// A layer before its bias and activation. It owns what it returns.
class NetworkLayer {
 public:
  NetworkLayer() = default;
  NetworkLayer(const NetworkLayer&) = delete;
  NetworkLayer& operator=(const NetworkLayer&) = delete;
  virtual ~NetworkLayer() = default;

  virtual Rows forward(const Pass& pass, const LayerInput& x) = 0;

  /// From the gradient by the last output to that by its input `x`, if that is wanted.
  virtual Rows backward(const Pass& pass, const LayerInput& x, const Rows& gradient,
                        bool to_input) = 0;
};

/// The sum of T_k(S) X Theta_k for k from `lowest`, which is 0 or 1, to `highest`. S is the batch's
/// matrix.
[[nodiscard]] std::unique_ptr<NetworkLayer> polynomial_layer(ParameterLayout& layout, Index inputs,
                                                             Width outputs, int lowest,
                                                             int highest);

[[nodiscard]] std::unique_ptr<NetworkLayer> message_layer(ParameterLayout& layout, Index inputs,
                                                          Index messages, Width outputs,
                                                          const Network& network);

/// From a row for each node to one for each graph.
[[nodiscard]] std::unique_ptr<NetworkLayer> readout_layer(const Network& network);

}  // namespace graphmetry
