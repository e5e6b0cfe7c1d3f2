#pragma once

#include <span>

namespace graphmetry::kernels {

/// The largest absolute value: 0 if there is none, and NaN if any value is.
[[nodiscard]] double largest_magnitude(std::span<const double> values);

}  // namespace graphmetry::kernels
