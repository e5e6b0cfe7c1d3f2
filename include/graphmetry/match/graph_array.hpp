#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphmetry/core/types.hpp"

namespace graphmetry {

/// The most nodes a graph of a population or a match may have, padding included.
inline constexpr int kMaxNodes = 10'000;

struct GraphShape {
  int nodes = 0;
  int edge_dim = 1;  ///< Attributes of each edge, also called layers.
  int node_dim = 0;  ///< Attributes of each node.

  [[nodiscard]] Index edge_values() const { return Index{nodes} * nodes * edge_dim; }
  [[nodiscard]] Index node_values() const { return Index{nodes} * node_dim; }
  [[nodiscard]] Index values() const { return edge_values() + node_values(); }
  bool operator==(const GraphShape&) const = default;
};

/// A dense graph in memory that someone else owns. It may be directed, signed and have loops.
struct GraphView {
  GraphShape shape;
  const double* edges = nullptr;            ///< Row-major nodes x nodes x edge_dim.
  const double* node_attributes = nullptr;  ///< Row-major nodes x node_dim.
  std::span<const int> roles = {};          ///< Empty, or one a node. Only equal roles are matched.
  std::span<const std::string> node_names = {};  ///< Empty, or one a node, all different.

  /// A view of `shape.values()` numbers: the edges, then the node attributes.
  [[nodiscard]] static GraphView of_flat(GraphShape shape, const double* values) {
    return {shape, values, values + shape.edge_values()};
  }

  [[nodiscard]] const double* edge(Index from, Index to) const {
    return edges + (from * shape.nodes + to) * shape.edge_dim;
  }
  [[nodiscard]] const double* node(Index i) const { return node_attributes + i * shape.node_dim; }
  [[nodiscard]] int role(Index i) const { return roles.empty() ? 0 : roles[i]; }
};

/// A dense graph that owns its memory.
struct GraphArray {
  GraphShape shape;
  std::vector<double> values;  ///< The edges, then the node attributes, laid out as in `GraphView`.
  std::vector<int> roles;
  std::vector<std::string> node_names;

  GraphArray() = default;
  /// A graph of zeros.
  explicit GraphArray(GraphShape graph_shape);

  [[nodiscard]] double& edge(Index from, Index to, int layer = 0) {
    return values[(from * shape.nodes + to) * shape.edge_dim + layer];
  }
  [[nodiscard]] double edge(Index from, Index to, int layer = 0) const {
    return view().edge(from, to)[layer];
  }
  [[nodiscard]] double& node(Index i, int attribute = 0) {
    return values[shape.edge_values() + i * shape.node_dim + attribute];
  }

  [[nodiscard]] GraphView view() const {
    return {shape, values.data(), values.data() + shape.edge_values(), roles, node_names};
  }
  operator GraphView() const { return view(); }  // NOLINT(google-explicit-constructor)
};

[[nodiscard]] GraphArray copy_of(const GraphView& graph);

[[nodiscard]] inline std::vector<GraphView> views_of(const std::vector<GraphArray>& graphs) {
  return {graphs.begin(), graphs.end()};
}

/// Writes `graph[p][:, p]` to `out` in the flat layout. Entries of `p` past the graph's last node
/// stand for null nodes, whose edges and attributes are zero.
void permute_into(const GraphView& graph, std::span<const int> p, double* out);

/// The same as a new graph, without roles or names.
[[nodiscard]] GraphArray permuted(const GraphView& graph, std::span<const int> p);

/// The sum of squared differences between `a` and `b[p][:, p]` over all n^2 entries, plus
/// `node_weight` times that of the node attributes. Both graphs have `p.size()` nodes.
[[nodiscard]] double squared_distance(const GraphView& a, const GraphView& b,
                                      std::span<const int> p, double node_weight = 1);

}  // namespace graphmetry
