#pragma once

#include <optional>

#include "graphmetry/signal/graph.hpp"

// Points are the rows of a matrix. Few dimensions are searched with a k-d tree, and many with
// blocked products; the neighbours are exact either way.

namespace graphmetry {

enum class EdgeWeights {
  gaussian,  ///< exp(-(distance / bandwidth)^2), but at least 1e-10, so that no edge is lost.
  binary,
  shared,  ///< 1 if each is near the other, and otherwise 1/2.
};

struct NeighborOptions {
  EdgeWeights weights = EdgeWeights::gaussian;
  /// By default the mean distance from a point to its neighbours, so the unit does not matter.
  std::optional<double> bandwidth;
  /// The points are latitude and longitude in degrees, and distances are kilometres along the
  /// Earth.
  bool latlon = false;
  /// Of `knn_graph`: join two points only if each is among the other's nearest.
  bool mutual = false;
  /// A search that finds more pairs is refused.
  Index max_edges = 200'000'000;
};

inline constexpr int kNeighbors = 10;

/// Joins each point to its `k` nearest others. Distances that agree to nine digits count as equal,
/// and then the earlier point is the nearer.
[[nodiscard]] Graph knn_graph(const ConstMatrixRef& points, int k = kNeighbors,
                              const NeighborOptions& options = {}, GraphOptions graph = {},
                              const Progress& progress = {});

/// Joins the points that are at most `radius` apart.
[[nodiscard]] Graph radius_graph(const ConstMatrixRef& points, double radius,
                                 const NeighborOptions& options = {}, GraphOptions graph = {},
                                 const Progress& progress = {});

}  // namespace graphmetry
