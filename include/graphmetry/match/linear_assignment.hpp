#pragma once

#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/progress.hpp"

namespace graphmetry {

struct LinearAssignmentOptions {
  bool maximize = false;
  /// Empty, or the prices of an earlier result for a square matrix. The closer its costs were to
  /// these, the more work they save. The answer is optimal whatever they are.
  std::vector<double> prices = {};
};

struct LinearAssignmentResult {
  std::vector<int> rows;  ///< Ascending; all of them, unless there are fewer columns.
  std::vector<int> columns;
  double objective = 0;
  /// For a square matrix, dual values of the columns: each row's column has its best
  /// `cost - price`. Otherwise empty.
  std::vector<double> prices;
};

/// Pairs rows with columns, as many as there are of the fewer, at the least total cost. An infinite
/// cost (minus infinity, when maximising) forbids a pair. Shortest augmenting paths (Jonker and
/// Volgenant), O(n^3) at worst.
/// @throws std::invalid_argument for a NaN cost, or if the forbidden pairs leave no assignment.
[[nodiscard]] LinearAssignmentResult linear_assignment(const ConstMatrixRef& cost,
                                                       const LinearAssignmentOptions& options = {},
                                                       const Progress& progress = {});

}  // namespace graphmetry
