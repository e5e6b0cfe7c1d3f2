#pragma once

#include <cstdint>
#include <optional>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

struct SparsifyOptions {
  /// With high probability every x' L x changes by less than this share; from 0.001 to below 1.
  /// At most about 2 n log(2 n) / epsilon^2 edges remain.
  double epsilon = 0.5;
  /// Keeps about this many edges instead, and enough to keep each component connected.
  std::optional<Index> n_edges;
  std::uint64_t random_state = 0;

  /// @throws std::invalid_argument for an option out of range.
  void check() const;
};

/// Keeps each edge with a probability in proportion to its weight times its effective resistance,
/// and divides its weight by that probability (Spielman and Srivastava). Loops stay as they are.
[[nodiscard]] Graph sparsify(const Graph& graph, const SparsifyOptions& options = {},
                             const Progress& progress = {});

}  // namespace graphmetry
