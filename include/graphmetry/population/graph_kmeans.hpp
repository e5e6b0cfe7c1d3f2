#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/population/fit.hpp"
#include "graphmetry/population/shards.hpp"

namespace graphmetry {

struct GraphKMeansOptions : FitOptions {
  int n_clusters = 3;  ///< Positive, and at most the number of graphs.
};

/// Each graph's permutation lays it over the centre of its cluster. The centres are laid over the
/// first graph's, so that their slots correspond as well as they can.
struct ClusterMeans : FitSummary {
  std::vector<int> labels;
  std::vector<GraphArray> centers;
};

/// A local minimiser of the weighted mean squared distance from each graph to the nearest of
/// `n_clusters` centres. Clusters are numbered by their first graph. One is empty only if there are
/// too few different graphs. A round costs up to `n_clusters` matchings for each graph.
/// @throws std::invalid_argument as `frechet_mean` does.
[[nodiscard]] ClusterMeans graph_kmeans(const AnyPopulation& graphs,
                                        const GraphKMeansOptions& options = {},
                                        std::span<const double> sample_weight = {},
                                        const Progress& progress = {});

/// The Fréchet mean of each class, in common slots. With `nearest_center` it is a classifier.
/// @param labels The class of each graph; every number up to the largest must have some weight.
[[nodiscard]] ClusterMeans class_means(const Population& graphs, std::span<const int> labels,
                                       const FitOptions& options = {},
                                       std::span<const double> sample_weight = {},
                                       const Progress& progress = {});

struct NearestCenters {
  std::vector<int> labels;
  std::vector<double> distances;
};

/// All centres get a brief search, and those that may be the nearest a thorough one.
[[nodiscard]] NearestCenters nearest_center(std::span<const GraphView> centers,
                                            const Population& graphs,
                                            const MatchOptions& options = {},
                                            const Progress& progress = {});

/// Graphs by centres, each pair after a thorough search.
[[nodiscard]] Matrix center_distances(std::span<const GraphView> centers, const Population& graphs,
                                      const MatchOptions& options = {},
                                      const Progress& progress = {});

}  // namespace graphmetry
