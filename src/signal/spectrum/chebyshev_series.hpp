#pragma once

#include "graphmetry/signal/filters.hpp"

// A series has a row for each output, whose entry k multiplies T_k(2 lambda / lambda_max - 1).

namespace graphmetry {

[[nodiscard]] Matrix series_of_order(const Filter& filter, double lambda_max, int order,
                                     bool jackson);

/// The shortest series whose error outside the transitions is at most `tol` times each response's
/// root mean square, unless its order would exceed `most_order`.
[[nodiscard]] std::optional<Matrix> series_within(const Filter& filter, double lambda_max,
                                                  double tol, bool jackson, int most_order,
                                                  Monitor& monitor);

/// `intervals + 1` eigenvalues from 0 to `lambda_max`, dense at both ends: a Chebyshev polynomial's
/// extrema.
[[nodiscard]] Vector chebyshev_points(double lambda_max, Index intervals);

}  // namespace graphmetry
