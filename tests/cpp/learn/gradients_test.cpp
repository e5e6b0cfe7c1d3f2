#include <cmath>

#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/generators.hpp"
#include "learn/network/loss.hpp"
#include "learn/network/node_data.hpp"
#include "learn/network/stack.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

constexpr int kGraphs = 4;
constexpr int kSize = 5;
constexpr int kNodes = kGraphs * kSize;

struct Case {
  Layer layer;
  Level level = Level::nodes;
  Task task = Task::classification;
  Activation activation = Activation::tanh;
  Pooling pooling = Pooling::sum;
  bool sparse = false;
  bool directed = false;
};

/// Separate small graphs with loops, isolated nodes and two values on each edge.
struct Problem {
  Problem(const Case& kind, Random& random) : features(kNodes, kind.sparse ? 40 : 3) {
    Matrix dense = Matrix::Zero(kNodes, kNodes);
    for (int i = 0; i < kNodes; ++i) {
      for (int j = i - i % kSize; j <= i; ++j) {
        dense(i, j) = random.uniform() < 0.4 ? random.exponential() : 0;
        if (!kind.directed) dense(j, i) = dense(i, j);
      }
    }
    for (int i = 0; i < kNodes; ++i) {
      for (int j = 0; j < kNodes; ++j) {
        if (dense(i, j) != 0) weights.push(j, dense(i, j));
      }
      weights.end_row();
    }
    attributes = Matrix::NullaryExpr(weights.entries(), 2, [&] { return random.normal(); });
    for (double& value : features.reshaped())
      value = !kind.sparse || random.uniform() < 0.07 ? random.normal() : 0;
    const int count = kind.level == Level::graphs ? kGraphs : kNodes;
    if (kind.task == Task::regression) {
      targets.values = Matrix::NullaryExpr(count, 2, [&] { return random.normal(); });
      targets.values(0, 1) = std::nan("");
    } else {
      for (int item = 0; item < count; ++item) targets.labels.push_back(item % 4 - 1);
    }
  }

  SparseMatrix weights;
  Matrix attributes;
  Matrix features;
  Targets targets;
};

/// Each parameter on its own, with dropout. A difference that straddles a kink may be off, which
/// shows as a disagreement of its two sides.
void check_gradients(const Case& kind) {
  Random random(static_cast<int>(kind.layer) + 4 * static_cast<int>(kind.pooling));
  const Problem problem(kind, random);
  Network network;
  network.level = kind.level;
  network.task = kind.task;
  network.options.layer = kind.layer;
  // Layers that widen and narrow, with every length of a vector's remainder.
  network.options.hidden = {5, 19, 2};
  network.options.order = 4;
  network.options.activation = kind.activation;
  network.options.aggregation = network.options.readout = kind.pooling;
  network.options.dropout = 0.2;
  const bool graphs = kind.level == Level::graphs;
  const Loss loss(problem.targets, graphs ? kGraphs : kNodes, "item", network);
  Monitor monitor;
  const Edges edges{problem.weights, problem.attributes, kind.directed};
  network.scaling = fit_scaling(edges, Features(problem.features), network.options, monitor);
  ASSERT_EQ(network.scaling.sparse, kind.sparse);
  network.scaling.nodes = kSize;
  NodeData data = node_data(edges, Features(problem.features), network, monitor);
  for (int graph = 0; graphs && graph <= kGraphs; ++graph)
    data.graph_starts.push_back(graph * kSize);
  const Batch batch = graphs ? batch_of_items(data, loss.training(), monitor)
                             : batch_around(data, loss.training(), network.options, monitor);

  Stack stack(network);
  Buffer<float> weights = stack.initial_parameters(1);
  for (float& weight : weights) weight += static_cast<float>(0.1 * random.normal());
  Buffer<float> gradients(weights.size(), 0);
  const Pass pass{batch, weights.data(), gradients.data(), monitor};
  const SerialBlas serial;
  Scratch scratch;
  const auto evaluate = [&](bool backward) {
    const Rows outputs = stack.forward(pass, 7);
    const Rows by_outputs = scratch.shaped(outputs.rows, outputs.width);
    const double value = loss.evaluate(batch, outputs, 1, by_outputs, monitor);
    if (backward) stack.backward(pass, by_outputs);
    return value;
  };
  const double middle = evaluate(true);
  constexpr float kStep = 2e-3F;
  for (const Parameter& parameter : stack.layout().parameters()) {
    int smooth = 0;
    for (int trial = 0; trial < 8; ++trial) {
      const Index place = parameter.offset +
                          random.below(static_cast<int>(parameter.rows)) * parameter.width +
                          random.below(static_cast<int>(parameter.used));
      const float kept = std::exchange(weights[place], weights[place] + kStep);
      const double above = (evaluate(false) - middle) / kStep;
      weights[place] = kept - kStep;
      const double below = (middle - evaluate(false)) / kStep;
      weights[place] = kept;
      const double tolerance = 2e-4 * (1 + middle) + 1e-2 * std::abs(above);
      smooth += std::abs(above - below) < 10 * tolerance ? 1 : 0;
      EXPECT_NEAR(gradients[place], (above + below) / 2, tolerance + std::abs(above - below))
          << "at " << place;
    }
    EXPECT_GE(smooth, 2);
  }
  EXPECT_GT(std::ranges::count_if(gradients, [](float g) { return std::abs(g) > 0.01; }), 10);
}

TEST(Gradients, OfEachLayerOnEachInstructionSet) {
  on_each_instruction_set([] {
    for (const Layer layer : {Layer::dense, Layer::cheb, Layer::gcn, Layer::mpnn}) {
      SCOPED_TRACE(concat("layer ", static_cast<int>(layer)));
      check_gradients({.layer = layer});
      check_gradients({.layer = layer, .task = Task::regression, .sparse = true});
    }
  });
}

TEST(Gradients, OfEachActivation) {
  for (const Activation activation :
       {Activation::relu, Activation::leaky_relu, Activation::identity})
    check_gradients({.layer = Layer::gcn, .activation = activation});
}

TEST(Gradients, OfEachPooling) {
  on_each_instruction_set([] {
    for (const Pooling pooling : {Pooling::sum, Pooling::mean, Pooling::max}) {
      SCOPED_TRACE(concat("pooling ", static_cast<int>(pooling)));
      check_gradients({.layer = Layer::mpnn, .pooling = pooling, .directed = true});
      check_gradients({.layer = Layer::mpnn, .level = Level::graphs, .pooling = pooling});
      check_gradients({.layer = Layer::cheb,
                       .level = Level::graphs,
                       .task = Task::regression,
                       .pooling = pooling});
    }
  });
}

TEST(Gradients, OfTheSeparation) {
  check_gradients({.layer = Layer::dense, .task = Task::separation});
}

}  // namespace
}  // namespace graphmetry::testing
