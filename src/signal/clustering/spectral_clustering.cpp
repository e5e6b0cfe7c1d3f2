#include "graphmetry/signal/spectral_clustering.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "core/renumber.hpp"
#include "graphmetry/core/error.hpp"
#include "signal/clustering/embedding.hpp"
#include "signal/clustering/main_part.hpp"
#include "signal/clustering/partition.hpp"
#include "signal/faint_edges.hpp"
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
/// Rows that are not scaled to length 1 must lower the normalised cut to this part.
constexpr double kClearlyLess = 0.8;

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

bool has_dangling_cluster(const std::vector<int>& labels, int clusters) {
  std::vector<Index> sizes(clusters);
  for (const int label : labels) ++sizes[label];
  const Index smallest = *std::ranges::min_element(sizes);
  return smallest < kDangling && 10 * smallest * clusters < std::ssize(labels);
}

Clustering cluster_once(const Graph& graph, const ClusteringOptions& options, double regularization,
                        Monitor& monitor) {
  const int k = options.n_clusters;
  const ClusteringMethod method = choose_method(graph, options);
  const auto finish = [&](std::vector<int> labels) {
    fill_empty_clusters(graph, labels, k);
    if (options.refine && method != ClusteringMethod::published)
      refine_partition(graph, labels, k, monitor);
    return Clustering{partition_quality(graph, labels), labels, method, regularization};
  };
  if (k == 1 || (regularization == 0 && graph.components().count >= k))
    return finish(pack_components(graph, k));
  const auto laplacian = [&] { return RegularizedLaplacian(graph, regularization, monitor); };
  if (method == ClusteringMethod::published)
    return finish(cluster_as_published(laplacian().matrix(), options, monitor));
  if (method == ClusteringMethod::compressive) {
    FloatMatrix rows = laplacian().filtered_signals(k, options.n_components.value_or(kSignals),
                                                    options.random_state);
    return finish(cluster_directions(std::move(rows), options, monitor));
  }
  const int count = std::min(options.n_components.value_or(k), graph.n_nodes());
  const Matrix vectors = laplacian().eigenpairs(count, options.tol, options.random_state).vectors;
  Clustering best = finish(cluster_directions(vectors.cast<float>(), options, monitor));
  if (regularization == 0 && !has_uneven_degrees(graph)) {
    // Directions favour clusters of like size. The random walk's eigenvectors set small ones apart.
    const Vector scales = (graph.degrees().minCoeff() / graph.degrees().array()).sqrt();
    const Matrix places = scales.asDiagonal() * vectors;
    Clustering other = finish(cluster_rows((places / places.cwiseAbs().maxCoeff()).cast<float>(),
                                           vectors.rowwise().squaredNorm(), options, monitor));
    if (other.normalized_cut < kClearlyLess * best.normalized_cut &&
        !has_dangling_cluster(other.labels, k))
      best = std::move(other);
  }
  return best;
}

Clustering cluster_main_part(const Graph& graph, const ClusteringOptions& options,
                             Monitor& monitor) {
  if (options.regularization || options.method == ClusteringMethod::published) {
    return cluster_once(graph, options, options.regularization.value_or(0), monitor);
  }
  const bool uneven = has_uneven_degrees(graph);
  std::optional<Clustering> best;
  if (!uneven || graph.n_nodes() <= kSmallGraph || graph.components().count >= options.n_clusters ||
      is_mesh_like(graph, monitor)) {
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
    const bool firm = !options.regularization && options.method != ClusteringMethod::published &&
                      has_faint_nodes(part.graph);
    const Clustering inner =
        cluster_main_part(firm ? with_firmer_edges(part.graph) : part.graph, own, monitor);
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
  number_by_first_member(result.labels);
  return result;
}

}  // namespace graphmetry
