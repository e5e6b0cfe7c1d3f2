#pragma once

#include <optional>

#include "kernels/substitution.hpp"
#include "signal/solver/dominant_system.hpp"

namespace graphmetry {

/// The exact factor in an approximate minimum degree order, unless it takes more than
/// `most_operations` multiply-adds. Each pivot is the sum of what remains of its row (Grassmann,
/// Taksar and Heyman), so positive weights of any range keep their relative accuracy; the
/// subtractions of a general Cholesky routine would cancel a weak link.
[[nodiscard]] std::optional<kernels::BlockFactor> cholesky(const DominantSystem& system,
                                                           double most_operations,
                                                           Monitor& monitor);

}  // namespace graphmetry
