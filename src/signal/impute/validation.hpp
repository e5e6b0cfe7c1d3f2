#pragma once

#include "graphmetry/signal/impute.hpp"
#include "signal/impute/calibration.hpp"

namespace graphmetry {

struct Validation {
  Couplings couplings;
  /// What to add to a mean for each of its `bends`. The model takes all changes to be independent
  /// from step to step, whereas those that nodes share tend to go on, and a node's own tend to turn
  /// back.
  Eigen::Vector4d correction;
  Calibration calibration;
  double rmse;
};

/// Hides readings like the real gaps, finds the couplings that restore them best, and learns from
/// the errors that remain.
[[nodiscard]] Validation validate(const Graph& graph, const Matrix& readings,
                                  const ImputeOptions& options, Monitor& monitor);

}  // namespace graphmetry
