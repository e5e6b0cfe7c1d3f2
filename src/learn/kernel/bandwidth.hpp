#pragma once

#include "graphmetry/learn/kernel_features.hpp"

namespace graphmetry {

/// The bandwidth at which the kernel around the median point holds a share of the others, but no
/// fewer than about five. `sample` is in random order and of moderate size, and is drawn from so
/// many `points`.
[[nodiscard]] double bandwidth_holding(double share, const Matrix& sample, Index points,
                                       Kernel kernel, Monitor& monitor);

}  // namespace graphmetry
