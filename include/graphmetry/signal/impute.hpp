#pragma once

#include <cstdint>
#include <optional>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// Each coupling that is absent is chosen by hiding readings in the pattern of the real gaps. Both
/// are relative to the pull of a sensor's own previous and next reading, and have no unit.
struct ImputeOptions {
  /// How strongly neighbours depart from their levels together.
  std::optional<double> value_coupling;
  /// How strongly neighbours change together from step to step.
  std::optional<double> change_coupling;
  std::uint64_t random_state = 0;
};

struct ImputeResult {
  /// The readings as given, with the gaps filled. A component that has no reading stays NaN.
  Matrix values;
  /// 0 at a reading. It is scaled so that 1.645 times it covers 90% of the hidden readings' errors,
  /// and NaN where there are too few readings to tell.
  Matrix std;
  double value_coupling{};
  double change_coupling{};
  /// The root mean square error on the hidden readings; NaN if there were none.
  double validation_rmse{};
  bool converged = true;
};

/// Fills the NaN of a table of evenly spaced times x nodes with their mean in a Gaussian model, in
/// which each node has a level of its own and neighbours move together. Time and memory grow with
/// the table, and with the gaps times their nodes' degrees.
[[nodiscard]] ImputeResult impute(const Graph& graph, const ConstMatrixRef& table,
                                  const ImputeOptions& options = {}, const Progress& progress = {});

}  // namespace graphmetry
