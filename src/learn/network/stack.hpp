#pragma once

#include <optional>

#include "learn/network/layer.hpp"

namespace graphmetry {

/// A network's layers with the memory of one pass. The parameters lie outside, so that threads with
/// a stack each can share them.
class Stack {
 public:
  explicit Stack(const Network& network);

  [[nodiscard]] const ParameterLayout& layout() const { return layout_; }
  /// The parameters before this are the first layer's, without its last bias.
  [[nodiscard]] Index decayed() const { return decayed_; }

  /// The first `network.outputs` columns count. With a key there is dropout.
  Rows forward(const Pass& pass, std::optional<std::uint64_t> key = {});

  /// After `forward`. It overwrites the gradient by the outputs.
  void backward(const Pass& pass, Rows gradient);

  /// Uniform, with the variance that Glorot and Bengio give. Biases are 0.
  [[nodiscard]] Buffer<float> initial_parameters(std::uint64_t seed) const;
  /// @throws std::invalid_argument if the matrices do not fit the layers.
  [[nodiscard]] Buffer<float> packed(const std::vector<FloatMatrix>& weights) const;
  [[nodiscard]] std::vector<FloatMatrix> unpacked(Buffer<float> parameters) const;

 private:
  struct Stage {
    std::unique_ptr<NetworkLayer> layer;
    std::optional<Parameter> bias = {};  ///< Without it there is no activation either.
    kernels::Pointwise pointwise = {};
    float dropout = 0;
    LayerInput input = {};
    Rows output = {};
  };

  void add(const Network& network, Layer kind, Index inputs, Width outputs, bool last);

  ParameterLayout layout_;
  Index decayed_ = 0;
  float dropout_;
  std::vector<Stage> stages_;
  Scratch dropped_;
};

/// @throws std::invalid_argument for an option out of range.
void check_options(const NetworkOptions& options, Level level);

}  // namespace graphmetry
