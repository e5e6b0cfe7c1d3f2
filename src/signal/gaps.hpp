#pragma once

#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry {

/// How `fit_known_values` treats the values that are not NaN.
struct GapModel {
  Laplacian kind;
  double epsilon = 0;
  /// Their weight against the smoothness. If infinite they are kept as they are.
  double fidelity = std::numeric_limits<double>::infinity();
};

/// For each column y, minimises x' (L + epsilon I) x + fidelity |x - y|^2 over the known values.
/// A component that has none is NaN.
[[nodiscard]] Solution fit_known_values(const Graph& graph, const ConstMatrixRef& values,
                                        const GapModel& model, const SolveOptions& options,
                                        Monitor& monitor);

}  // namespace graphmetry
