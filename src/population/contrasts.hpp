#pragma once

#include <vector>

#include "graphmetry/population/permutation_test.hpp"

namespace graphmetry {

/// A test's design as orthonormal rows over the graphs, each of which sums to 0 in every block.
struct Contrasts {
  std::vector<std::vector<Index>> blocks;
  Matrix rows;  ///< First those that span the nuisance, and then one for each tested covariate.
  Index nuisance = 0;
  Matrix to_effects;  ///< From inner products with the tested rows to coefficients.
  /// The tested covariates, if they are all 0 or 1 and there is no nuisance; otherwise empty.
  Matrix indicators;

  [[nodiscard]] Index tested() const { return rows.rows() - nuisance; }

  /// Removes the mean of each block from a row of values.
  void center(Eigen::Ref<Eigen::RowVectorXd> values) const;
};

/// @throws std::invalid_argument for covariates that cannot be tested under the conditions.
[[nodiscard]] Contrasts make_contrasts(const Covariates& tested, const Conditions& conditions,
                                       Index graphs);

}  // namespace graphmetry
