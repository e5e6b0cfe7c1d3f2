#include "signal/clustering/main_part.hpp"

#include <algorithm>
#include <cmath>

namespace graphmetry {
namespace {

constexpr Index kCrumbsPerShare = 20;
constexpr Index kSmallestCluster = 10;
/// The standard deviation over the mean. Meshes and graphs of neighbours stay below it.
constexpr double kUneven = 0.4;

/// The components by falling size, and their sizes.
std::pair<Permutation, std::vector<Index>> by_size(const Components& components) {
  std::vector<Index> sizes(components.count);
  for (const int label : components.labels) ++sizes[label];
  Permutation order = identity_permutation(components.count);
  std::ranges::stable_sort(order, std::greater(), [&](int component) { return sizes[component]; });
  return {order, sizes};
}

}  // namespace

MainPart main_part(const Graph& graph, int clusters, Monitor& monitor) {
  const int n = graph.n_nodes();
  const Components& components = graph.components();
  const auto [order, sizes] = by_size(components);
  Index linked = 0;
  Index sizeable = 0;
  for (const Index size : sizes) {
    linked += size > 1 ? size : 0;
    sizeable += size >= kSmallestCluster ? 1 : 0;
  }
  std::vector<bool> kept(components.count);
  Index count = 0;
  for (const int component : order) {
    const Index size = sizes[component];
    const bool crumb = kCrumbsPerShare * clusters * size < linked &&
                       (size < kSmallestCluster || sizeable > clusters);
    if (size == 1 || (crumb && count >= clusters && size < sizes[order[0]] / 2)) break;
    kept[component] = true;
    count += size;
  }

  std::vector<int> nodes;
  std::vector<int> places(n, -1);
  bool loops = false;
  for (int node = 0; node < n; ++node) {
    if (!kept[components.labels[node]]) continue;
    places[node] = static_cast<int>(nodes.size());
    nodes.push_back(node);
    const auto row = graph.weights().columns.begin() + graph.weights().starts[node];
    loops = loops || std::binary_search(row, row + graph.weights().length(node), node);
  }
  if (count == n && !loops) return {graph, nodes};
  SparseMatrix weights;
  weights.columns.reserve(graph.weights().entries());
  weights.values.reserve(graph.weights().entries());
  for (const int node : nodes) {
    graph.weights().for_row(node, [&](int other, double weight) {
      if (other != node) weights.push(places[other], weight);
    });
    weights.end_row();
    monitor.poll(graph.weights().length(node));
  }
  return {Graph::from_symmetric(std::move(weights)), nodes};
}

bool has_uneven_degrees(const Graph& graph) {
  const Eigen::ArrayXd lengths = Eigen::ArrayXd::NullaryExpr(
      graph.n_nodes(), [&](Index node) { return graph.weights().length(node); });
  return std::sqrt((lengths - lengths.mean()).square().mean()) > kUneven * lengths.mean();
}

std::vector<int> pack_components(const Graph& graph, int clusters) {
  const auto [order, sizes] = by_size(graph.components());
  std::vector<Index> loads(clusters);
  Permutation cluster_of(order.size());
  for (const int component : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += sizes[component];
    cluster_of[component] = static_cast<int>(lightest - loads.begin());
  }
  return compose(cluster_of, graph.components().labels);
}

}  // namespace graphmetry
