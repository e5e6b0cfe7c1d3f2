#pragma once

#include <cstdint>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

struct Levels {
  Vector means;
  Vector variances;  ///< 0 where the level was known, and NaN if only one was.
  bool converged;
};

/// Interpolates the levels that are NaN. Their variances are those of a field whose precision is
/// the Laplacian, scaled by how well neighbours predict the known levels.
[[nodiscard]] Levels infer_levels(const Graph& graph, const Vector& levels, std::uint64_t seed,
                                  Monitor& monitor);

}  // namespace graphmetry
