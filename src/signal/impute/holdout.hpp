#pragma once

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {

struct Holdout {
  Matrix readings;  ///< With about a tenth more of them hidden.
  Index outages;    ///< The runs of readings that were hidden.
  Index longest;    ///< Of those runs.
};

/// Hides readings under shifted copies of the table's own gaps, so that the hidden ones are as hard
/// to fill as the real ones. Gaps that begin together are copied together.
[[nodiscard]] Holdout hide_like_gaps(const Matrix& readings, Random random);

}  // namespace graphmetry
