#pragma once

#include "graphmetry/population/population.hpp"
#include "support.hpp"

namespace graphmetry::testing {

[[nodiscard]] inline Population population_of(const std::vector<GraphArray>& graphs) {
  Population population;
  for (const GraphArray& graph : graphs) population.add(graph);
  return population;
}

/// Unrelated graphs of `size` or one or two fewer nodes.
[[nodiscard]] inline std::vector<GraphArray> random_graphs(const Kind& kind, int count, int size,
                                                           Random& random) {
  std::vector<GraphArray> graphs(count);
  for (GraphArray& graph : graphs) graph = random_graph(kind, size - random.below(3), random);
  return graphs;
}

}  // namespace graphmetry::testing
