#include "learn/network/prediction.hpp"

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"
#include "learn/network/stack.hpp"

namespace graphmetry {

Matrix predict(const Network& network, const NodeData& data, Monitor& monitor) {
  const bool regression = network.task == Task::regression;
  require(!regression || (network.target_scales.size() == network.outputs &&
                          network.target_centres.size() == network.outputs),
          "the network needs a centre and a scale for each of its ", network.outputs, " outputs");
  std::vector<Stack> stacks;
  const int workers = num_threads();
  stacks.reserve(workers);
  while (std::ssize(stacks) < workers) stacks.emplace_back(network);
  Buffer<float> weights = stacks[0].packed(network.weights);
  Matrix result(data.items(), network.outputs);
  const auto fill = [&](const Batch& batch, Stack& stack) {
    const Rows outputs = stack.forward({batch, weights.data(), nullptr, monitor});
    parallel_rows(std::ssize(batch.rows), monitor, [&](int k) {
      auto row = result.row(batch.wanted[k]);
      row = outputs.matrix().row(batch.rows[k]).head(network.outputs).cast<double>();
      require(row.allFinite(), "the output of row ", batch.wanted[k],
              " overflows: its features or edges are far larger than those in training");
      if (regression) {
        row = row.cwiseProduct(network.target_scales.transpose()) +
              network.target_centres.transpose();
      } else if (network.task == Task::classification) {
        row = (row.array() - row.maxCoeff()).exp();
        row /= row.sum();
      }
    });
  };
  const SerialBlas serial;
  const Permutation all = identity_permutation(static_cast<int>(data.items()));
  if (network.level == Level::nodes && network.options.layer != Layer::dense) {
    fill(batch_around(data, all, network.options, monitor), stacks[0]);
    return result;
  }
  const auto runs = in_runs(data, all);
  parallel_for(std::ssize(runs), workers, monitor, [&](Index run, int worker) {
    fill(batch_of_items(data, runs[run], monitor), stacks[worker]);
  });
  return result;
}

}  // namespace graphmetry
