#pragma once

#include <memory>
#include <span>

#include "graphmetry/learn/network.hpp"
#include "graphmetry/signal/sparse_operator.hpp"

namespace graphmetry {

/// Scaled features. If they are dense there are only the values, row by row.
struct FeatureRows {
  Index rows = 0;
  Index width = 0;
  bool sparse = false;
  Buffer<int> starts{0};
  Buffer<int> columns = {};
  Buffer<float> values = {};
};

/// A symmetric pattern. Its values are those of the layer's operator, or it has features for the
/// messages. It has no rows for dense layers.
struct Links {
  SparseMatrix matrix;
  Index edge_dim = 0;
  Buffer<float> features = {};
};

/// The nodes of one graph, or of several one after another, as a network takes them.
struct NodeData {
  FeatureRows features;
  Links links = {};
  std::vector<int> graph_starts = {};  ///< With the end. Empty at the level of nodes.

  /// Graphs, or else nodes.
  [[nodiscard]] Index items() const {
    return graph_starts.empty() ? features.rows : std::ssize(graph_starts) - 1;
  }
  [[nodiscard]] int first_node(int item) const {
    return graph_starts.empty() ? item : graph_starts[item];
  }
  [[nodiscard]] int size_of(int item) const { return first_node(item + 1) - first_node(item); }
};

/// What goes through the network at once.
struct Batch : NodeData {
  std::unique_ptr<SparseOperator> matrix = {};
  /// Row `rows[k]` of the output is that of the node or graph `wanted[k]` of the whole.
  std::vector<int> rows = {};
  std::vector<int> wanted = {};
};

[[nodiscard]] inline std::span<const int> even_part(std::span<const int> items, Index part,
                                                    Index parts) {
  const Index begin = part * std::ssize(items) / parts;
  return items.subspan(begin, (part + 1) * std::ssize(items) / parts - begin);
}

/// The items in runs whose nodes fit in the cache.
[[nodiscard]] std::vector<std::span<const int>> in_runs(const NodeData& data,
                                                        std::span<const int> items);

/// Some whole graphs, or nodes without links.
[[nodiscard]] Batch batch_of_items(const NodeData& data, std::span<const int> items,
                                   Monitor& monitor);

/// Some nodes and all others that the network reaches from them, in an order that suits the cache.
[[nodiscard]] Batch batch_around(const NodeData& data, std::span<const int> nodes,
                                 const NetworkOptions& options, Monitor& monitor);

}  // namespace graphmetry
