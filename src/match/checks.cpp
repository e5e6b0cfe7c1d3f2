#include "match/checks.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <unordered_set>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "kernels/magnitude.hpp"
#include "match/node_pairs.hpp"

namespace graphmetry {
namespace {

// Sums of squares, and their rounding errors, stay far inside the range of a double.
constexpr double kLargestMagnitude = 1e120;
constexpr double kSmallestMagnitude = 1e-120;

template <class Describe>
void check_values(std::span<const double> values, std::string_view label,
                  const Describe& describe) {
  const auto bad = std::ranges::find_if(
      values, [](double value) { return !(std::abs(value) <= kLargestMagnitude); });
  if (bad == values.end()) return;
  const std::string place = concat(label, ": ", describe(bad - values.begin()));
  require(!std::isnan(*bad), place, " is NaN; values must be finite");
  require(std::isfinite(*bad), place, " is ", *bad, "; values must be finite");
  reject(place, " is ", *bad, ", beyond the limit of ", kLargestMagnitude, "; use a larger unit");
}

/// Or else the first.
Index first_with_nodes(std::span<const GraphView> graphs) {
  const auto found =
      std::ranges::find_if(graphs, [](const GraphView& graph) { return graph.shape.nodes > 0; });
  return found == graphs.end() ? 0 : found - graphs.begin();
}

/// 0 for a shape that is refused anyway.
double magnitude_of(const GraphView& graph) {
  const GraphShape& shape = graph.shape;
  if (shape.nodes <= 0 || shape.nodes > kMaxNodes || shape.edge_dim < 1 || shape.node_dim < 0)
    return 0;
  const std::array parts = {
      kernels::largest_magnitude({graph.edges, graph.edges + shape.edge_values()}),
      kernels::largest_magnitude(
          {graph.node_attributes, graph.node_attributes + shape.node_values()})};
  return std::isnan(parts[1]) ? parts[1] : std::max(parts[0], parts[1]);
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

std::vector<Scan> scan(std::span<const GraphView> graphs, bool symmetry) {
  std::vector<Scan> found(graphs.size());
  if (graphs.empty()) return found;
  std::atomic<bool> all_symmetric = symmetry;
  const auto look_at = [&](Index g) {
    found[g].magnitude = magnitude_of(graphs[g]);
    if (!all_symmetric) return;
    found[g].symmetric = found[g].magnitude == 0 || !find_asymmetry(graphs[g]);
    if (!found[g].symmetric) all_symmetric = false;
  };
  Monitor monitor;
  parallel_rows(std::ssize(graphs), monitor, look_at,
                rows_per_block(1, Index{graphs[0].shape.nodes} * graphs[0].shape.nodes / 4));
  return found;
}

bool is_plainly_like(const GraphView& graph, Scan found, const GraphView& checked) {
  return found.magnitude <= kLargestMagnitude && graph.shape == checked.shape &&
         graph.roles.size() == checked.roles.size() && graph.node_names.empty();
}

double check_graph(const GraphView& graph, std::string_view label) {
  const Scan found{magnitude_of(graph)};
  check_scanned(graph, found, label);
  return found.magnitude;
}

void check_scanned(const GraphView& graph, Scan found, std::string_view label) {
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
  if (found.magnitude <= kLargestMagnitude) return;
  check_values({graph.edges, graph.edges + shape.edge_values()}, label, [&](Index at) {
    const Index entry = at / shape.edge_dim;
    return entry_label(graph, entry / shape.nodes, entry % shape.nodes) +
           (shape.edge_dim > 1 ? concat(" of layer ", at % shape.edge_dim) : "");
  });
  check_values({graph.node_attributes, graph.node_attributes + shape.node_values()}, label,
               [&](Index at) {
                 return concat("attribute ", at % shape.node_dim, " of node ",
                               node_label(graph, at / shape.node_dim));
               });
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

double check_set(std::span<const GraphView> graphs, std::string_view noun) {
  const std::vector<Scan> found = scan(graphs, false);
  const Index model = first_with_nodes(graphs);
  const std::string model_label = concat(noun, ' ', model);
  double largest = 0;
  for (Index g = 0; g < std::ssize(graphs); ++g) {
    largest = std::max(largest, found[g].magnitude);
    if (g > model && is_plainly_like(graphs[g], found[g], graphs[model])) continue;
    const std::string label = std::string(noun) + ' ' + std::to_string(g);
    check_scanned(graphs[g], found[g], label);
    check_comparable(graphs[g], label, graphs[model], model_label);
  }
  return largest;
}

void check_comparable(std::span<const GraphView> graphs, std::string_view noun,
                      std::span<const GraphView> others, std::string_view other_noun) {
  if (graphs.empty() || others.empty()) return;
  const Index g = first_with_nodes(graphs);
  const Index other = first_with_nodes(others);
  check_comparable(graphs[g], concat(noun, ' ', g), others[other], concat(other_noun, ' ', other));
}

void check_sets(std::span<const GraphView> first, std::string_view first_noun,
                std::span<const GraphView> second, std::string_view second_noun) {
  const double largest = check_set(first, first_noun);
  check_not_vanishing(std::max(largest, check_set(second, second_noun)));
  check_comparable(second, second_noun, first, first_noun);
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
