#include "graphmetry/match/linear_assignment.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "kernels/magnitude.hpp"
#include "match/assignment_solver.hpp"

namespace graphmetry {
namespace {

[[noreturn]] void reject_costs(const ConstMatrixRef& cost, double sign) {
  Index worst_row = 0;
  Index worst_column = 0;
  double largest = 0;
  for (Index i = 0; i < cost.rows(); ++i) {
    for (Index j = 0; j < cost.cols(); ++j) {
      const double value = cost(i, j);
      if (std::isnan(value)) reject("cost (", i, ", ", j, ") is NaN");
      if (std::abs(value) <= largest || (std::isinf(value) && sign * value > 0)) continue;
      largest = std::abs(value);
      worst_row = i;
      worst_column = j;
    }
  }
  reject("cost (", worst_row, ", ", worst_column, ") is ", cost(worst_row, worst_column),
         ", so a sum of costs could be infinite; only ", sign > 0 ? "inf" : "-inf",
         " may mark a forbidden pair");
}

/// Leaves the solver as it was, and returns false, if there are no prices, or they are so much
/// larger than the chosen costs that their rounding could have hidden a better choice.
bool solve_warm(const Costs<double>& costs, std::span<const double> prices, double sign,
                AssignmentSolver<double>& solver, Monitor& monitor) {
  if (prices.empty()) return false;
  AssignmentSolver<double> warm;
  for (const double price : prices) warm.prices().push_back(sign * price);
  if (!warm.solve(costs, monitor)) return false;
  double chosen = 0;
  for (int row = 0; row < costs.rows; ++row) chosen += std::abs(costs[row][warm.columns()[row]]);
  if (std::max(kernels::largest_magnitude(prices), kernels::largest_magnitude(warm.prices())) >
      1e3 * chosen) {
    return false;
  }
  solver = std::move(warm);
  return true;
}

}  // namespace

LinearAssignmentResult linear_assignment(const ConstMatrixRef& cost,
                                         const LinearAssignmentOptions& options,
                                         const Progress& progress) {
  const bool square = cost.rows() == cost.cols();
  require(options.prices.empty() || square, "prices are only for a square matrix");
  require(options.prices.empty() || std::ssize(options.prices) == cost.cols(), "there are ",
          options.prices.size(), " prices for ", cost.cols(), " columns");
  require(std::ranges::all_of(options.prices, [](double price) { return std::abs(price) < 1e303; }),
          "prices must be finite");
  const double sign = options.maximize ? -1 : 1;
  const bool tall = cost.rows() > cost.cols();
  Matrix turned;
  if (tall) {
    turned = sign * cost.transpose();
  } else if (options.maximize) {
    turned = -cost;
  }
  const ConstMatrixRef wide = tall || options.maximize ? ConstMatrixRef(turned) : cost;
  const Costs<double> costs{wide.data(), wide.outerStride(), static_cast<int>(wide.rows()),
                            static_cast<int>(wide.cols())};

  AssignmentSolver<double> solver;
  if (!solver.reset_prices(costs)) reject_costs(cost, sign);
  Monitor monitor(progress);
  if (!solve_warm(costs, options.prices, sign, solver, monitor)) {
    require(solver.solve(costs, monitor),
            "there is no assignment: the forbidden pairs leave some rows too few columns");
  }

  std::vector<int> column_of(cost.rows(), -1);
  for (int i = 0; i < costs.rows; ++i) {
    column_of[tall ? solver.columns()[i] : i] = tall ? i : solver.columns()[i];
  }
  LinearAssignmentResult result;
  for (int row = 0; row < cost.rows(); ++row) {
    if (column_of[row] < 0) continue;
    result.rows.push_back(row);
    result.columns.push_back(column_of[row]);
    result.objective += cost(row, column_of[row]);
  }
  if (square) result.prices = solver.prices();
  for (double& price : result.prices) price *= sign;
  return result;
}

}  // namespace graphmetry
