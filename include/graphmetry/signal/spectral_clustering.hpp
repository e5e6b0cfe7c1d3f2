#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graphmetry/signal/graph.hpp"

// Clustering takes an undirected graph without negative weights, and ignores its loops.

namespace graphmetry {

enum class ClusteringMethod {
  automatic,    ///< Exact for few clusters or a small graph, and otherwise compressive.
  exact,        ///< k-means on the rows of the first eigenvectors.
  compressive,  ///< The same on low-pass filtered random signals, in O(edges) time for any k.
  published,    ///< As Tremblay, Puy, Gribonval and Vandergheynst give it, with their decoder.
};

struct ClusteringOptions {
  int n_clusters = 8;
  ClusteringMethod method = ClusteringMethod::automatic;
  /// This times the mean degree is added to each degree, which keeps small dangling sets from
  /// becoming clusters. By default a few amounts are tried where degrees are uneven, and the
  /// modularity decides.
  std::optional<double> regularization;
  /// Whether nodes then move to the cluster that most of their edges lead to, beyond chance.
  bool refine = true;
  std::optional<int>
      n_components;   ///< Eigenvectors or random signals, instead of the usual number.
  int n_init = 10;    ///< Starts of k-means; fewer are made where they are costly.
  double tol = 1e-3;  ///< Of the eigenvectors, as in `EigenpairsOptions`.
  std::uint64_t random_state = 0;
};

struct PartitionQuality {
  double normalized_cut =
      0;                  ///< The sum over the clusters of the share of their weight that leaves.
  double modularity = 0;  ///< NaN without edges.
};

struct Clustering : PartitionQuality {
  /// Numbered by their first nodes. Isolated nodes and components too small to be a cluster, which
  /// no edge ties to any, are -1.
  std::vector<int> labels;
  ClusteringMethod method{};
  double regularization = 0;
};

/// @throws std::invalid_argument for a directed or signed graph, or an option out of range.
[[nodiscard]] Clustering spectral_clustering(const Graph& graph,
                                             const ClusteringOptions& options = {},
                                             const Progress& progress = {});

/// The `k` for a `knn_graph` of points that are to be clustered. It is more than `usual` where
/// copies of a point would use up its neighbours, and fewer where those of few points would reach
/// across clusters.
[[nodiscard]] int neighbors_for_clustering(const ConstMatrixRef& points, int usual,
                                           std::optional<int> n_clusters = {});

/// Labels are from -1 to below the number of nodes; -1 counts as one more cluster.
[[nodiscard]] PartitionQuality partition_quality(const Graph& graph, std::span<const int> labels);

/// The number of eigenvalues before the clearest gap in the spectrum; at least 2 if there are so
/// many nodes. Above about 40 it is an estimate, within a few percent.
[[nodiscard]] int suggest_n_clusters(const Graph& graph, std::uint64_t random_state = 0,
                                     const Progress& progress = {});

}  // namespace graphmetry
