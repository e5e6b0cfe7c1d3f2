#include "signal/faint_edges.hpp"

#include <algorithm>

#include "core/median.hpp"

namespace graphmetry {

bool has_faint_nodes(const Graph& graph) {
  std::vector<double> means;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    if (const int length = graph.weights().length(node); length > 0)
      means.push_back(graph.degrees()[node] / length);
  }
  return !means.empty() && *std::ranges::min_element(means) < median(means) / 100;
}

Graph with_firmer_edges(const Graph& graph) {
  SparseMatrix weights = graph.weights();
  const double gain = median({weights.values.begin(), weights.values.end()}) / 10;
  for (double& weight : weights.values) weight += gain;
  return Graph::from_symmetric(std::move(weights), graph.options());
}

}  // namespace graphmetry
