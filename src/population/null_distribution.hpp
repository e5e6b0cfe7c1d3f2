#pragma once

#include <vector>

#include "population/arrangements.hpp"
#include "population/contrasts.hpp"

namespace graphmetry {

/// How the rearranged designs compare with the observed one.
class NullDistribution {
 public:
  /// `residuals` has a row of norm 1 or 0 for each entry, orthogonal to the conditions, and
  /// `weights` sum to 1. `observed` is the weighted share that the tested contrasts explain.
  NullDistribution(const Matrix& residuals, const Vector& weights, const Contrasts& contrasts,
                   const Arrangements& arrangements, double observed, Monitor& monitor);

  [[nodiscard]] double pvalue() const { return share_of(as_extreme_); }

  /// For an entry of which the tested contrasts explain `r2`, against the largest of all entries.
  [[nodiscard]] double corrected_pvalue(double r2) const;

 private:
  [[nodiscard]] double share_of(Index count) const;

  bool all_;
  Index as_extreme_ = 0;
  std::vector<float> largest_;  ///< Ascending.
};

}  // namespace graphmetry
