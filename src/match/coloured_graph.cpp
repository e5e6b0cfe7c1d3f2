#include "match/coloured_graph.hpp"

#include <algorithm>

#include "graphmetry/core/random.hpp"
#include "match/long_sort.hpp"
#include "match/node_pairs.hpp"

namespace graphmetry {
namespace {

bool all_zero(const double* values, int count) {
  return std::all_of(values, values + count, [](double value) { return value == 0; });
}

/// Ranks among the distinct non-zero values of an array.
class Ranks {
 public:
  Ranks(const double* values, Index count, Monitor& monitor) {
    std::copy_if(values, values + count, std::back_inserter(sorted_),
                 [](double value) { return value != 0; });
    long_sort(sorted_, monitor);
    sorted_.erase(std::ranges::unique(sorted_).begin(), sorted_.end());
  }

  [[nodiscard]] std::uint64_t hash(const double* values, int count) const {
    std::uint64_t result = 0;
    for (int i = 0; i < count; ++i) result = scramble(result + rank(values[i]) + 1);
    return result;
  }

 private:
  /// From 1; zero has rank 0. The search has no branch on the data, which would be mispredicted.
  [[nodiscard]] std::uint64_t rank(double value) const {
    if (value == 0) return 0;
    std::size_t first = 0;
    for (std::size_t length = sorted_.size(); length > 1; length -= length / 2) {
      first += sorted_[first + length / 2] <= value ? length / 2 : 0;
    }
    return first + 1;
  }

  std::vector<double> sorted_;
};

}  // namespace

ColouredGraph colour(const GraphView& graph, Monitor& monitor) {
  const auto [size, layers, attributes] = graph.shape;
  const Ranks edge_ranks(graph.edges, graph.shape.edge_values(), monitor);
  const Ranks node_ranks(graph.node_attributes, graph.shape.node_values(), monitor);
  ColouredGraph result;
  for (int i = 0; i < size; ++i) {
    const std::uint64_t hash = hash_of(graph.role(i), edge_ranks.hash(graph.edge(i, i), layers),
                                       node_ranks.hash(graph.node(i), attributes));
    const bool valued = !all_zero(graph.edge(i, i), layers) || !all_zero(graph.node(i), attributes);
    result.node_colours.push_back(valued ? hash | kValuedNode : hash & ~kValuedNode);
  }

  const auto for_each_joined_pair = [&](const auto& visit) {
    for_each_node_pair(graph.shape.nodes, [&](int i, int j) {
      const int count = graph.shape.edge_dim;
      if (i % 32 == 0 && j % 32 == 0) monitor.poll(1024);
      if (!all_zero(graph.edge(i, j), count) || !all_zero(graph.edge(j, i), count)) visit(i, j);
    });
  };
  std::vector<Index>& starts = result.arc_starts;
  starts.assign(size + 1, 0);
  for_each_joined_pair([&](int i, int j) {
    ++starts[i + 1];
    ++starts[j + 1];
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  result.all_arcs.resize(starts.back());
  std::vector<Index> next = starts;
  for_each_joined_pair([&](int i, int j) {
    const std::uint64_t out = edge_ranks.hash(graph.edge(i, j), graph.shape.edge_dim);
    const std::uint64_t in = edge_ranks.hash(graph.edge(j, i), graph.shape.edge_dim);
    result.all_arcs[next[i]++] = {j, scramble(out + 3 * in)};
    result.all_arcs[next[j]++] = {i, scramble(in + 3 * out)};
  });
  return result;
}

}  // namespace graphmetry
