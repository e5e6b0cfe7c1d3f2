#pragma once

#include <span>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

/// A least-squares design in a basis in which the normal equations are the identity, so that a
/// refit is one addition. Column 0 of the basis is the intercept.
struct Design {
  Matrix basis;         ///< Graphs by terms.
  Matrix to_coef;       ///< From a model's terms to the intercept and coefficients.
  Matrix penalty_root;  ///< The penalty is the squared norm of this times the terms; may be empty.
};

/// Only an intercept.
[[nodiscard]] Design mean_design(Index graphs);

/// Minimises the weighted mean squared residual plus `ridge` times the coefficients' squared norm.
/// The weights sum to 1.
/// @throws std::invalid_argument naming a covariate that the others determine.
[[nodiscard]] Design regression_design(const Covariates& covariates,
                                       std::span<const double> weights, double ridge);

/// @throws std::invalid_argument naming the first value that is not finite.
void check_covariates(const Covariates& covariates);

}  // namespace graphmetry
