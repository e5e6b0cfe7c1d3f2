#pragma once

#include "graphmetry/population/align_and_compute.hpp"
#include "population/contrasts.hpp"

namespace graphmetry {

struct BlindAlignment {
  bool converged = true;
  /// Whether nearly every graph would keep its alignment if its residual were twice as large.
  bool is_clear = true;
};

/// Aligns to the model that holds if there is no effect, without regard to what is tested.
[[nodiscard]] BlindAlignment align_blindly(AlignAndCompute& loop, const Contrasts& contrasts);

/// Aligning noisy graphs draws them towards their fitted value, the more so the less clear that is.
/// So a nuisance whose effect is linear gets a curved one, which a tested covariate could pick up.
/// @returns the nuisance with further columns for such curves, as many as the sample affords.
[[nodiscard]] Covariates with_curves(const Covariates& nuisance);

}  // namespace graphmetry
