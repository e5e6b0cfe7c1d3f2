#pragma once

#include <span>

#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry {

struct SpreadLabelsOptions : SolveOptions {
  /// The share of a node's score that comes from its neighbours; between 0 and 1. Nearer 1, the
  /// commonest class swamps the others.
  double alpha = 0.9;
};

struct SpreadLabelsResult {
  std::vector<int> labels;  ///< -1 in a component without a label. Given labels are kept.
  Matrix probabilities;     ///< Nodes x classes: the scores' shares; NaN where the label is -1.
  bool converged = true;
};

/// Gives each node the class with the highest score in (I - alpha D^-1/2 W D^-1/2)^-1 Y (Zhou et
/// al.). `labels` holds classes from 0 on, and -1 where unknown. So far from all labels that the
/// scores drown in rounding, the shares are interpolated.
[[nodiscard]] SpreadLabelsResult spread_labels(const Graph& graph, std::span<const int> labels,
                                               const SpreadLabelsOptions& options = {},
                                               const Progress& progress = {});

}  // namespace graphmetry
