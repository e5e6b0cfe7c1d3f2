#include "graphmetry/learn/graph_network.hpp"

#include <cmath>

#include "graphmetry/core/error.hpp"
#include "learn/network/node_data.hpp"
#include "learn/network/prediction.hpp"
#include "learn/network/stack.hpp"
#include "learn/network/training.hpp"

namespace graphmetry {
namespace {

/// All graphs of a population as the parts of one.
class Union {
 public:
  Union(const Population& graphs, Monitor& monitor) : directed_(graphs.directed()) {
    require(graphs.size() > 0, "the population is empty: it has no graphs");
    GraphShape shape;
    for (const GraphView& graph : graphs.graphs()) {
      if (graph.shape.nodes > 0) shape = graph.shape;
      require(Index{starts_.back()} + graph.shape.nodes <= kMaxSparseSize, "the graphs have over ",
              kMaxSparseSize, " nodes");
      starts_.push_back(starts_.back() + graph.shape.nodes);
    }
    features_.resize(starts_.back(), shape.node_dim);
    std::vector<double> layers;
    for (Index k = 0; k < graphs.size(); ++k) {
      const GraphView& graph = graphs[k];
      std::copy_n(graph.node_attributes, graph.shape.node_values(),
                  features_.data() + Index{starts_[k]} * shape.node_dim);
      for (int node = 0; node < graph.shape.nodes; ++node) add_row(graph, node, starts_[k], layers);
      monitor.poll(graph.shape.edge_values());
    }
    if (shape.edge_dim > 1)
      attributes_ = Eigen::Map<const Matrix>(layers.data(), weights_.entries(), shape.edge_dim);
  }

  [[nodiscard]] Edges edges() const { return {weights_, attributes_, directed_}; }
  [[nodiscard]] Features features() const { return Features(features_); }

  [[nodiscard]] NodeData data_for(const Network& network, Monitor& monitor) const {
    NodeData data = node_data(edges(), features(), network, monitor);
    data.graph_starts = starts_;
    return data;
  }

 private:
  void add_row(const GraphView& graph, int node, int first, std::vector<double>& layers) {
    const int count = graph.shape.edge_dim;
    for (int other = 0; other < graph.shape.nodes; ++other) {
      const double* edge = graph.edge(node, other);
      double weight = count == 1 ? edge[0] : 0;
      for (int c = 0; count > 1 && c < count; ++c) weight += std::abs(edge[c]);
      if (weight == 0) continue;
      weights_.push(first + other, weight);
      if (count > 1) layers.insert(layers.end(), edge, edge + count);
    }
    weights_.end_row();
  }

  bool directed_;
  std::vector<int> starts_{0};
  SparseMatrix weights_;
  Matrix attributes_;
  Matrix features_;
};

}  // namespace

TrainedNetwork train_graph_network(const Population& graphs, const Targets& targets,
                                   const NetworkOptions& options, const Progress& progress) {
  check_options(options, Level::graphs);
  Monitor monitor(progress);
  const Union all(graphs, monitor);
  require(all.edges().weights.rows() > 0, "none of the graphs has a node");
  Network network;
  network.options = options;
  network.level = Level::graphs;
  const Loss loss(targets, graphs.size(), "graph", network);
  network.scaling = fit_scaling(all.edges(), all.features(), options, monitor);
  network.scaling.nodes = all.edges().weights.rows() / static_cast<double>(graphs.size());
  return train_in_batches(network, all.data_for(network, monitor), loss, monitor);
}

Matrix predict_graphs(const Network& network, const Population& graphs, const Progress& progress) {
  require(network.level == Level::graphs, "the network is for the nodes of a graph");
  Monitor monitor(progress);
  return predict(network, Union(graphs, monitor).data_for(network, monitor), monitor);
}

}  // namespace graphmetry
