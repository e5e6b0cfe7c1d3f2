#include "match/checks.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "graphmetry/core/error.hpp"
#include "kernels/magnitude.hpp"
#include "match/node_pairs.hpp"

namespace graphmetry {
namespace {

// Sums of squares, and their rounding errors, stay far inside the range of a double.
constexpr double kLargestMagnitude = 1e120;
constexpr double kSmallestMagnitude = 1e-120;

template <class Describe>
double check_values(std::span<const double> values, std::string_view label,
                    const Describe& describe) {
  const double largest = kernels::largest_magnitude(values);
  if (largest <= kLargestMagnitude) return largest;
  const auto bad = std::ranges::find_if(
      values, [](double value) { return !(std::abs(value) <= kLargestMagnitude); });
  const std::string place = concat(label, ": ", describe(bad - values.begin()));
  require(!std::isnan(*bad), place, " is NaN; values must be finite");
  require(std::isfinite(*bad), place, " is ", *bad, "; values must be finite");
  reject(place, " is ", *bad, ", beyond the limit of ", kLargestMagnitude, "; use a larger unit");
}

}  // namespace

std::string graph_label(Index number, const std::string& name) {
  return "graph " + std::to_string(number) + (name.empty() ? "" : " (\"" + name + "\")");
}

std::string node_label(const GraphView& graph, Index node) {
  return graph.node_names.empty() ? concat(node) : concat('"', graph.node_names[node], '"');
}

std::string entry_label(const GraphView& graph, Index from, Index to) {
  return concat("entry (", node_label(graph, from), ", ", node_label(graph, to), ")");
}

void check_shape(GraphShape shape, std::string_view label) {
  require(shape.nodes >= 0 && shape.node_dim >= 0, label, " has a negative size");
  require(shape.nodes <= kMaxNodes, label, " has ", shape.nodes, " nodes; the limit is ",
          kMaxNodes);
  require(shape.edge_dim >= 1, label, " has ", shape.edge_dim,
          " attributes for each edge; it needs at least 1");
}

double check_graph(const GraphView& graph, std::string_view label) {
  const GraphShape& shape = graph.shape;
  check_shape(shape, label);
  require(graph.roles.empty() || std::ssize(graph.roles) == shape.nodes, label, " has ",
          shape.nodes, " nodes but ", graph.roles.size(), " roles");
  require(graph.node_names.empty() || std::ssize(graph.node_names) == shape.nodes, label, " has ",
          shape.nodes, " nodes but ", graph.node_names.size(), " node names");
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : graph.node_names) {
    require(seen.insert(name).second, label, " has two nodes named \"", name, '"');
  }
  const double edges =
      check_values({graph.edges, graph.edges + shape.edge_values()}, label, [&](Index at) {
        const Index entry = at / shape.edge_dim;
        return entry_label(graph, entry / shape.nodes, entry % shape.nodes) +
               (shape.edge_dim > 1 ? concat(" of layer ", at % shape.edge_dim) : "");
      });
  const double nodes = check_values(
      {graph.node_attributes, graph.node_attributes + shape.node_values()}, label, [&](Index at) {
        return concat("attribute ", at % shape.node_dim, " of node ",
                      node_label(graph, at / shape.node_dim));
      });
  return std::max(edges, nodes);
}

void check_comparable(const GraphView& graph, std::string_view label, const GraphView& other,
                      std::string_view other_label) {
  require(graph.shape.edge_dim == other.shape.edge_dim, label, " has ", graph.shape.edge_dim,
          " attributes for each edge, but ", other_label, " has ", other.shape.edge_dim);
  require(graph.shape.node_dim == other.shape.node_dim, label, " has ", graph.shape.node_dim,
          " attributes for each node, but ", other_label, " has ", other.shape.node_dim);
  if (graph.shape.nodes == 0 || other.shape.nodes == 0) return;
  require(graph.roles.empty() == other.roles.empty(), graph.roles.empty() ? other_label : label,
          " has roles, but ", graph.roles.empty() ? label : other_label, " has none");
}

void check_pair(const GraphView& a, const GraphView& b) {
  const double largest_a = check_graph(a, "graph a");
  const double largest_b = check_graph(b, "graph b");
  check_comparable(a, "graph a", b, "graph b");
  check_not_vanishing(std::max(largest_a, largest_b));
}

void check_sets(std::span<const GraphView> first, std::string_view first_noun,
                std::span<const GraphView> second, std::string_view second_noun) {
  const GraphView* model = nullptr;
  std::string model_label;
  double largest = 0;
  for (const auto& [graphs, noun] :
       {std::pair(first, first_noun), std::pair(second, second_noun)}) {
    for (Index g = 0; g < std::ssize(graphs); ++g) {
      const std::string label = std::string(noun) + ' ' + std::to_string(g);
      largest = std::max(largest, check_graph(graphs[g], label));
      if (model != nullptr) check_comparable(graphs[g], label, *model, model_label);
      if (model == nullptr || model->shape.nodes == 0) {
        model = &graphs[g];
        model_label = label;
      }
    }
  }
  check_not_vanishing(largest);
}

void check_not_vanishing(double largest_magnitude) {
  require(largest_magnitude == 0 || largest_magnitude >= kSmallestMagnitude,
          "the largest value has magnitude ", largest_magnitude, ", below the limit of ",
          kSmallestMagnitude, "; use a smaller unit");
}

std::optional<std::pair<int, int>> find_asymmetry(const GraphView& graph) {
  const Index layers = graph.shape.edge_dim;
  return find_node_pair(graph.shape.nodes, [&](int i, int j) {
    const double* there = graph.edge(i, j);
    const double* back = graph.edge(j, i);
    return layers == 1 ? *there != *back : !std::equal(there, there + layers, back);
  });
}

}  // namespace graphmetry
