#include "graphmetry/learn/node_network.hpp"

#include "graphmetry/core/error.hpp"
#include "learn/network/node_data.hpp"
#include "learn/network/prediction.hpp"
#include "learn/network/stack.hpp"
#include "learn/network/training.hpp"

namespace graphmetry {
namespace {

/// The weight and then the features, for each entry of the weights.
Matrix checked_attributes(const AttributedGraph& data, Layer layer) {
  const Graph& graph = data.graph;
  require(data.features.columns() == 0 || data.features.rows() == graph.n_nodes(), "the graph has ",
          graph.n_nodes(), " nodes, but there are features for ", data.features.rows());
  const Matrix& given = data.edge_features;
  if (given.cols() == 0) return {};
  require(layer == Layer::mpnn, R"(only the layer "mpnn" takes features of edges)");
  require(given.rows() == graph.n_edges(), "the graph has ", graph.n_edges(),
          " edges, but there are features for ", given.rows());
  const SparseMatrix& weights = graph.weights();
  Matrix attributes(weights.entries(), 1 + given.cols());
  std::vector<int> mirrors(weights.starts.begin(), weights.starts.end());
  Index edge = 0;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    for (int entry = weights.starts[node]; entry < weights.starts[node + 1]; ++entry) {
      const int other = weights.columns[entry];
      if (other < node && !graph.is_directed()) continue;
      require(given.row(edge).allFinite(), "a feature of edge ", edge, " is not finite");
      attributes.row(entry) << weights.values[entry], given.row(edge++);
      if (other > node && !graph.is_directed())
        attributes.row(mirrors[other]++) = attributes.row(entry);
    }
  }
  return attributes;
}

}  // namespace

TrainedNetwork train_node_network(const AttributedGraph& data, const Targets& targets,
                                  const NetworkOptions& options, const Progress& progress) {
  check_options(options, Level::nodes);
  Network network;
  network.options = options;
  const Loss loss(targets, data.graph.n_nodes(), "node", network);
  const Matrix attributes = checked_attributes(data, options.layer);
  const Edges edges{data.graph.weights(), attributes, data.graph.is_directed()};
  Monitor monitor(progress);
  network.scaling = fit_scaling(edges, data.features, options, monitor);
  InputScaling& scaling = network.scaling;
  scaling.by_rows = scaling.sparse && options.scale_features &&
                    network.task == Task::classification && scaling.centres.isZero(0);
  return train_at_once(network, node_data(edges, data.features, network, monitor), loss, monitor);
}

Matrix predict_nodes(const Network& network, const AttributedGraph& data,
                     const Progress& progress) {
  require(network.level == Level::nodes, "the network is for whole graphs");
  const Matrix attributes = checked_attributes(data, network.options.layer);
  const Edges edges{data.graph.weights(), attributes, data.graph.is_directed()};
  Monitor monitor(progress);
  return predict(network, node_data(edges, data.features, network, monitor), monitor);
}

}  // namespace graphmetry
