#pragma once

#include <span>
#include <vector>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct PermutationTestOptions : FitOptions {
  /// Random rearrangements; at most 10,000,000. If the design has no more than this beside the
  /// observed one, each is used once and the p-values are exact.
  int n_permutations = 9999;
};

/// What a test holds fixed.
struct Conditions {
  Covariates nuisance = {};  ///< Adjusted for as Freedman and Lane do; may have no columns.
  /// Empty, or each graph's subject or pair, from 0. Graphs are compared and exchanged only within
  /// a block.
  std::vector<int> blocks = {};
};

struct PermutationTestResult {
  double pvalue = 1;
  double statistic =
      0;          ///< The sum of squares that the tested terms explain beyond the conditions.
  double r2 = 0;  ///< That as a part of what the conditions leave; NaN if they leave nothing.
  /// For each entry, corrected for all of them by the largest statistic; 1 if it does not vary.
  GraphArray entry_pvalues;
  GraphArray entry_r2;  ///< Each entry's own `r2`.
  /// The change for a unit of each tested covariate, or from the first group to each other one.
  std::vector<GraphArray> effects;
  GraphArray mean;
  std::vector<GraphArray> group_means;    ///< Only from `group_test`.
  std::vector<Permutation> permutations;  ///< Lay each graph over `mean`.
  Index n_permutations = 0;               ///< Used, the observed arrangement not counted.
  bool exact = false;
  bool converged = true;  ///< Of the alignment; the test is valid either way.
};

/// Tests whether the graphs depend on the covariates. They are aligned once, blind to those and to
/// their own node order, so that the p-value is valid. For unlabelled graphs the entries are slots,
/// and their p-values are guaranteed only if the covariates have no effect at all.
///
/// After the alignment it costs O(k n^2) for each term and rearrangement.
/// @throws std::invalid_argument as `frechet_mean` does, and for a covariate that the conditions or
///   the others determine.
[[nodiscard]] PermutationTestResult covariate_test(const Covariates& covariates,
                                                   const Population& graphs,
                                                   const PermutationTestOptions& options = {},
                                                   const Conditions& conditions = {},
                                                   const Progress& progress = {});

/// The same for a difference between groups, which count from 0. The statistic is the between-group
/// sum of squares.
[[nodiscard]] PermutationTestResult group_test(const Population& graphs,
                                               std::span<const int> groups,
                                               const PermutationTestOptions& options = {},
                                               const Conditions& conditions = {},
                                               const Progress& progress = {});

}  // namespace graphmetry
