#include "core/blocks.hpp"
#include "kernels/messages.hpp"
#include "learn/network/layer.hpp"

namespace graphmetry {
namespace {

/// Columns that a thread takes going backward: a cache line.
constexpr Index kColumns = 16;
constexpr Index kFewLinks = 10'000;

/// A message is linear in both ends before its relu, so the products are taken once for each node.
class MessageLayer final : public NetworkLayer {
 public:
  MessageLayer(ParameterLayout& layout, Index inputs, Index messages, Width outputs,
               const Network& network)
      : own_(layout.add(inputs, {messages})),
        other_(layout.add(inputs, {messages})),
        kept_(layout.add(inputs, outputs)),
        edges_(layout.add(
            (network.scaling.edge_scales.size() - 1) * (network.scaling.directed ? 2 : 1),
            {messages})),
        bias_(layout.add(1, {messages}, true)),
        heard_(layout.add(messages, outputs)),
        aggregation_(network.options.aggregation),
        factor_(aggregation_ == Pooling::mean ? 0
                                              : static_cast<float>(1 / network.scaling.neighbors)) {
  }

  Rows forward(const Pass& pass, const LayerInput& x) override {
    const Links& links = pass.batch.links;
    const Index width = own_.width;
    const Rows own = own_rows_.shaped(x.rows, width);
    const Rows other = other_rows_.shaped(x.rows, width);
    multiply_rows(x, own_.in(pass.weights), Write::set, own, pass.monitor);
    multiply_rows(x, other_.in(pass.weights), Write::set, other, pass.monitor);
    messages_ = {links.matrix.starts.data(),
                 links.matrix.columns.data(),
                 links.features.data(),
                 links.edge_dim,
                 own.data,
                 other.data,
                 edges_.in(pass.weights).data,
                 bias_.in(pass.weights).data,
                 width,
                 aggregation_ == Pooling::max,
                 factor_};
    pooled_ = pooled_rows_.shaped(x.rows, width);
    for_row_blocks(x.rows, kPassWork * links.matrix.entries() * width, pass.monitor,
                   [&](Index begin, Index end) {
                     kernels::pool_messages(messages_, begin, end, pooled_.data);
                   });
    const Rows out = output_.shaped(x.rows, kept_.width);
    multiply_rows(x, kept_.in(pass.weights), Write::set, out, pass.monitor);
    multiply_rows({pooled_}, heard_.in(pass.weights), Write::add, out, pass.monitor);
    return out;
  }

  Rows backward(const Pass& pass, const LayerInput& x, const Rows& gradient,
                bool to_input) override {
    const Index width = own_.width;
    const Rows by_own = by_own_.shaped(x.rows, width);
    const Rows by_other = by_other_.shaped(x.rows, width);
    add_weight_gradient({pooled_}, gradient, heard_.in(pass.gradients), pass.monitor);
    // The gradient by the pooled messages, which that by the own parts replaces node by node.
    multiply_back(gradient, heard_.in(pass.weights), Write::set, by_own, pass.monitor);
    by_other.matrix().setZero();
    const Index columns = pass.batch.links.matrix.entries() < kFewLinks ? width : kColumns;
    parallel_blocks(width, columns, pass.monitor, [&](Index begin, Index end) {
      kernels::unpool_messages(messages_, x.rows, begin, end, pooled_.data, by_own.data,
                               {by_own.data, by_other.data, edges_.in(pass.gradients).data,
                                bias_.in(pass.gradients).data});
    });
    const Rows out = to_input ? by_input_.shaped(x.rows, x.width) : Rows();
    Write write = Write::set;
    for (const auto& [parameter, by] :
         {std::pair(own_, by_own), {other_, by_other}, {kept_, gradient}}) {
      add_weight_gradient(x, by, parameter.in(pass.gradients), pass.monitor);
      if (to_input)
        multiply_back(by, parameter.in(pass.weights), std::exchange(write, Write::add), out,
                      pass.monitor);
    }
    return out;
  }

 private:
  Parameter own_, other_, kept_, edges_, bias_, heard_;
  Pooling aggregation_;
  float factor_;
  kernels::Messages messages_{};
  Rows pooled_;
  Scratch own_rows_, other_rows_, pooled_rows_, output_, by_own_, by_other_, by_input_;
};

}  // namespace

std::unique_ptr<NetworkLayer> message_layer(ParameterLayout& layout, Index inputs, Index messages,
                                            Width outputs, const Network& network) {
  return std::make_unique<MessageLayer>(layout, inputs, messages, outputs, network);
}

}  // namespace graphmetry
