#include "learn/network/layer.hpp"

namespace graphmetry {
namespace {

class ReadoutLayer final : public NetworkLayer {
 public:
  explicit ReadoutLayer(const Network& network)
      : pooling_(network.options.readout), usual_size_(static_cast<float>(network.scaling.nodes)) {}

  Rows forward(const Pass& pass, const LayerInput& x) override {
    const Rows out = output_.shaped(pass.batch.items(), x.width);
    for (int graph = 0; graph < out.rows; ++graph) {
      const auto nodes = nodes_of(pass, x, graph);
      auto pooled = out.matrix().row(graph);
      if (pooling_ == Pooling::max && nodes.rows() > 0) {
        pooled = nodes.colwise().maxCoeff();
      } else {
        pooled = nodes.colwise().sum() * factor(nodes.rows());
      }
    }
    return out;
  }

  Rows backward(const Pass& pass, const LayerInput& x, const Rows& gradient,
                bool /*to_input*/) override {
    const Rows out = by_input_.shaped(x.rows, x.width);
    for (int graph = 0; graph < gradient.rows; ++graph) {
      auto nodes = nodes_of(pass, out, graph);
      if (pooling_ != Pooling::max) {
        nodes.rowwise() = gradient.matrix().row(graph) * factor(nodes.rows());
        continue;
      }
      nodes.setZero();
      for (Index column = 0; nodes.rows() > 0 && column < x.width; ++column) {
        Index largest = 0;
        nodes_of(pass, x, graph).col(column).maxCoeff(&largest);
        nodes(largest, column) = gradient.row(graph)[column];
      }
    }
    return out;
  }

 private:
  static Eigen::Map<FloatMatrix> nodes_of(const Pass& pass, const Rows& all, int graph) {
    return {all.row(pass.batch.first_node(graph)), pass.batch.size_of(graph), all.width};
  }

  [[nodiscard]] float factor(Index nodes) const {
    return 1 /
           (pooling_ == Pooling::sum ? usual_size_ : static_cast<float>(std::max<Index>(1, nodes)));
  }

  Pooling pooling_;
  float usual_size_;
  Scratch output_, by_input_;
};

}  // namespace

std::unique_ptr<NetworkLayer> readout_layer(const Network& network) {
  return std::make_unique<ReadoutLayer>(network);
}

}  // namespace graphmetry
