#pragma once

#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry {

struct InterpolateOptions : SolveOptions {
  /// Added to the Laplacian's diagonal. It draws values far from all known ones towards 0.
  double epsilon = 0;
};

/// Replaces each NaN so that x' (L + epsilon I) x is least, column by column (Pesenson's spline).
/// A component without a known value stays NaN. Columns with the same gaps share one solver.
[[nodiscard]] Solution interpolate(const Graph& graph, const ConstMatrixRef& values,
                                   const InterpolateOptions& options = {},
                                   const Progress& progress = {});

}  // namespace graphmetry
