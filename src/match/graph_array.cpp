#include "graphmetry/match/graph_array.hpp"

#include <algorithm>

#include "match/checks.hpp"

namespace graphmetry {
namespace {

double squared_difference(const double* first, const double* second, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += (first[i] - second[i]) * (first[i] - second[i]);
  return sum;
}

/// Copies `width` values for each entry of `p`, or zeros for a null node.
double* gather(const double* values, int nodes, int width, std::span<const int> p, double* out) {
  if (width == 1) {
    for (const int node : p) *out++ = node < nodes ? values[node] : 0.0;
    return out;
  }
  for (const Index node : p) {
    out = node < nodes ? std::copy_n(values + node * width, width, out)
                       : std::fill_n(out, width, 0.0);
  }
  return out;
}

}  // namespace

GraphArray::GraphArray(GraphShape graph_shape) : shape(graph_shape) {
  check_shape(shape, "the graph");
  values.resize(shape.values());
}

void permute_into(const GraphView& graph, std::span<const int> p, double* out) {
  const GraphShape& shape = graph.shape;
  if (std::ssize(p) == shape.nodes && is_identity(p)) {
    std::copy_n(graph.node_attributes, shape.node_values(),
                std::copy_n(graph.edges, shape.edge_values(), out));
    return;
  }
  for (const int from : p) {
    out = from < shape.nodes ? gather(graph.edge(from, 0), shape.nodes, shape.edge_dim, p, out)
                             : std::fill_n(out, p.size() * shape.edge_dim, 0.0);
  }
  if (shape.node_dim > 0) gather(graph.node_attributes, shape.nodes, shape.node_dim, p, out);
}

GraphArray permuted(const GraphView& graph, std::span<const int> p) {
  GraphArray result({static_cast<int>(p.size()), graph.shape.edge_dim, graph.shape.node_dim});
  permute_into(graph, p, result.values.data());
  return result;
}

GraphArray copy_of(const GraphView& graph) {
  GraphArray copy = permuted(graph, identity_permutation(graph.shape.nodes));
  copy.roles.assign_range(graph.roles);
  copy.node_names.assign_range(graph.node_names);
  return copy;
}

double squared_distance(const GraphView& a, const GraphView& b, std::span<const int> p,
                        double node_weight) {
  const int size = a.shape.nodes;
  const int layers = a.shape.edge_dim;
  double sum = 0;
  for (int i = 0; i < size; ++i) {
    // A sum for each row keeps the rounding error small and the rows independent.
    double row_sum = node_weight * squared_difference(a.node(i), b.node(p[i]), a.shape.node_dim);
    const double* a_row = a.edge(i, 0);
    const double* b_row = b.edge(p[i], 0);
    if (layers == 1) {
      for (int j = 0; j < size; ++j) row_sum += (a_row[j] - b_row[p[j]]) * (a_row[j] - b_row[p[j]]);
    } else {
      for (Index j = 0; j < size; ++j) {
        row_sum += squared_difference(a_row + j * layers, b_row + Index{p[j]} * layers, layers);
      }
    }
    sum += row_sum;
  }
  return sum;
}

}  // namespace graphmetry
