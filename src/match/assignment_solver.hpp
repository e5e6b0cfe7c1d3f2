#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/progress.hpp"

namespace graphmetry {

/// Row-major costs with no more rows than columns, each finite or plus infinity.
template <class T>
struct Costs {
  const T* values;
  Index stride;
  int rows;
  int columns;

  [[nodiscard]] const T* operator[](Index row) const { return values + row * stride; }
};

/// Least-cost assignment in `float` or `double`, reusing its memory from one problem to the next.
template <class T>
class AssignmentSolver {
 public:
  /// Sets the prices that `solve` starts from when it knows nothing better.
  /// @returns false if a cost is NaN, minus infinity, or too large for sums of costs to be finite.
  bool reset_prices(const Costs<T>& costs);

  /// Solves from the present prices, which may be any finite numbers if the costs are square.
  /// @returns false if every assignment has an infinite cost.
  [[nodiscard]] bool solve(const Costs<T>& costs, Monitor& monitor);

  /// The column of each row.
  [[nodiscard]] std::span<const int> columns() const { return column_of_; }

  /// After `solve`, each row's column has the least `cost - price` of that row.
  [[nodiscard]] std::vector<T>& prices() { return prices_; }

 private:
  /// One row of a shortest-path search, with the column through which it was reached.
  struct Visit {
    int row;
    int column;
    T distance;
    T offset;
  };

  void assign(int row, int column);
  [[nodiscard]] bool bid(const Costs<T>& costs, Monitor& monitor);
  [[nodiscard]] bool augment(const Costs<T>& costs, int free_row, Monitor& monitor);

  std::vector<T> prices_;
  std::vector<int> column_of_;
  std::vector<int> row_of_;
  std::vector<T> taken_;
  std::vector<int> free_rows_;
  std::vector<T> open_prices_;  ///< Minus infinity for the columns that a search has settled.
  std::vector<T> distances_;
  std::vector<Visit> visits_;
};

extern template class AssignmentSolver<float>;
extern template class AssignmentSolver<double>;

}  // namespace graphmetry
