#include "graphmetry/signal/spectral_clustering.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "signal/checks.hpp"
#include "signal/clustering/embedding.hpp"
#include "signal/clustering/main_part.hpp"
#include "signal/clustering/partition.hpp"
#include "signal/graph_cache.hpp"
#include "signal/solver/dominant_system.hpp"

namespace graphmetry {
namespace {

/// Up to so many eigenvectors cost no more than the random signals would.
constexpr int kFewClusters = 16;
/// Nodes times clusters squared, which the orthogonalisation takes.
constexpr double kSmallBasis = 4e7;
/// Above this, an amount of regularisation that seldom wins is not worth a try.
constexpr int kSmallGraph = 5000;
/// Twice as many add little, even for hundreds of clusters.
constexpr int kSignals = 32;
constexpr double kMild = 0.2;
constexpr double kStrong = 1;
/// A cluster with fewer nodes shows that a dangling set was cut off.
constexpr int kDangling = 5;
/// More regularisation must raise the modularity by this much.
constexpr double kClearGain = 2e-3;

void validate(const Graph& graph, const ClusteringOptions& options) {
  graph.require_positive("clustering");
  const int n = graph.n_nodes();
  require(options.n_clusters >= 1 && options.n_clusters <= n, "n_clusters must be from 1 to the ",
          n, " nodes; got ", options.n_clusters);
  const int count = options.n_components.value_or(1);
  require(count >= 1 && count <= n, "n_components must be from 1 to the ", n, " nodes; got ",
          count);
  require(options.n_init >= 1, "n_init must be positive; got ", options.n_init);
  check_not_negative(options.regularization.value_or(0), "regularization");
  require(options.regularization.value_or(0) <= 1000,
          "regularization is a multiple of the mean degree, of at most 1000; got ",
          options.regularization.value_or(0));
  check_tolerance(options.tol);
}

ClusteringMethod choose_method(const Graph& graph, const ClusteringOptions& options) {
  if (options.method != ClusteringMethod::automatic) return options.method;
  const int k = options.n_clusters;
  return k <= kFewClusters || graph.n_nodes() * std::pow(k, 2) <= kSmallBasis
             ? ClusteringMethod::exact
             : ClusteringMethod::compressive;
}

Clustering cluster_once(const Graph& graph, const ClusteringOptions& options, double regularization,
                        Monitor& monitor) {
  const int k = options.n_clusters;
  Clustering result{{}, {}, choose_method(graph, options), regularization};
  if (k == 1 || (regularization == 0 && graph.components().count >= k)) {
    result.labels = pack_components(graph, k);
  } else if (result.method == ClusteringMethod::published) {
    result.labels = cluster_as_published(
        RegularizedLaplacian(graph, regularization, monitor).matrix(), options, monitor);
  } else {
    const auto embed = [&] {
      const RegularizedLaplacian laplacian(graph, regularization, monitor);
      if (result.method == ClusteringMethod::compressive) {
        return laplacian.filtered_signals(k, options.n_components.value_or(kSignals),
                                          options.random_state);
      }
      const int count = std::min(options.n_components.value_or(k), graph.n_nodes());
      return FloatMatrix(
          laplacian.eigenpairs(count, options.tol, options.random_state).vectors.cast<float>());
    };
    result.labels = cluster_rows(embed(), options, monitor);
  }
  fill_empty_clusters(graph, result.labels, k);
  if (options.refine && result.method != ClusteringMethod::published)
    refine_partition(graph, result.labels, k, monitor);
  static_cast<PartitionQuality&>(result) = partition_quality(graph, result.labels);
  return result;
}

bool has_dangling_cluster(const std::vector<int>& labels, int clusters) {
  std::vector<Index> sizes(clusters);
  for (const int label : labels) ++sizes[label];
  const Index smallest = *std::ranges::min_element(sizes);
  return smallest < kDangling && 10 * smallest * clusters < std::ssize(labels);
}

Clustering cluster_main_part(const Graph& graph, const ClusteringOptions& options,
                             Monitor& monitor) {
  if (options.regularization || options.method == ClusteringMethod::published) {
    return cluster_once(graph, options, options.regularization.value_or(0), monitor);
  }
  const bool uneven = has_uneven_degrees(graph);
  std::optional<Clustering> best;
  if (!uneven || graph.n_nodes() <= kSmallGraph || graph.components().count >= options.n_clusters ||
      is_mesh_like(restrict_to(graph.weights(), local_order(graph, monitor), monitor).system)) {
    best = cluster_once(graph, options, 0, monitor);
    // Separate parts of some size are the clusters, however unequal.
    const bool separate = graph.components().count == options.n_clusters;
    if ((!uneven || separate) && !has_dangling_cluster(best->labels, options.n_clusters))
      return *best;
  }
  for (const double amount : {kMild, kStrong}) {
    Clustering next = cluster_once(graph, options, amount, monitor);
    if (!best || next.modularity > best->modularity + kClearGain) best = std::move(next);
  }
  return *best;
}

}  // namespace

Clustering spectral_clustering(const Graph& graph, const ClusteringOptions& options,
                               const Progress& progress) {
  validate(graph, options);
  Monitor monitor(progress);
  const int k = options.n_clusters;
  Clustering result{{}, std::vector<int>(graph.n_nodes(), -1), choose_method(graph, options)};
  int found = 0;
  if (k == 1) {
    std::ranges::fill(result.labels, found++);
  } else if (graph.components().count < graph.n_nodes()) {
    const MainPart part = main_part(graph, k, monitor);
    ClusteringOptions own = options;
    own.n_clusters = found = std::min(k, part.graph.n_nodes());
    const Clustering inner = cluster_main_part(part.graph, own, monitor);
    for (Index place = 0; place < std::ssize(part.nodes); ++place)
      result.labels[part.nodes[place]] = inner.labels[place];
    result.method = inner.method;
    result.regularization = inner.regularization;
  }
  for (int& label : result.labels) {
    if (label < 0 && found < k) label = found++;
  }
  static_cast<PartitionQuality&>(result) = partition_quality(graph, result.labels);
  if (const Components& components = graph.components(); components.count == k) {
    const PartitionQuality apart = partition_quality(graph, components.labels);
    if (apart.modularity >= result.modularity)
      result = {apart, components.labels, result.method, 0};
  }
  number_by_first_node(result.labels);
  return result;
}

}  // namespace graphmetry
