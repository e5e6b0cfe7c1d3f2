#include "match/assignment_solver.hpp"

#include <algorithm>
#include <limits>

#include "kernels/assignment.hpp"

namespace graphmetry {
namespace {

template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

}  // namespace

template <class T>
bool AssignmentSolver<T>::reset_prices(const Costs<T>& costs) {
  constexpr T kLimit = std::numeric_limits<T>::max() / 1'000'000;
  prices_.assign(costs.columns, kInfinity<T>);
  bool valid = true;
  for (int row = 0; row < costs.rows; ++row) {
    valid = kernels::lower_minima(costs[row], kLimit, costs.columns, prices_.data()) && valid;
  }
  // Columns that stay free must end with the highest price, so then all start alike.
  for (T& price : prices_) price = costs.rows < costs.columns || price == kInfinity<T> ? 0 : price;
  return valid;
}

template <class T>
bool AssignmentSolver<T>::solve(const Costs<T>& costs, Monitor& monitor) {
  column_of_.assign(costs.rows, -1);
  row_of_.assign(costs.columns, -1);
  taken_.assign(costs.columns, 0);
  if (!bid(costs, monitor)) return false;
  open_prices_ = prices_;
  return std::ranges::all_of(free_rows_, [&](int row) { return augment(costs, row, monitor); });
}

template <class T>
void AssignmentSolver<T>::assign(int row, int column) {
  column_of_[row] = column;
  row_of_[column] = row;
  taken_[column] = kInfinity<T>;
}

/// Each row takes its best column and lowers that column's price until its second best is as good;
/// a row that is pushed out bids next. That settles most rows cheaply but may go on for long, so
/// the bids are limited and the remaining rows are left in `free_rows_`.
template <class T>
bool AssignmentSolver<T>::bid(const Costs<T>& costs, Monitor& monitor) {
  free_rows_.clear();
  Index outbids_left = 0;
  for (int next = 0; next < costs.rows; ++next) {
    outbids_left += 2;
    for (int row = next; row >= 0;) {
      const auto best =
          kernels::two_smallest(costs[row], prices_.data(), taken_.data(), costs.columns);
      if (best.value == kInfinity<T>) return false;
      const T lead = best.second < kInfinity<T> ? best.second - best.value : 0;
      const int holder = row_of_[best.column];
      if (holder >= 0 && (lead == 0 || outbids_left == 0)) {
        free_rows_.push_back(row);
        break;
      }
      outbids_left -= static_cast<Index>(holder >= 0);
      prices_[best.column] -= lead;
      assign(row, best.column);
      row = holder;
      monitor.poll(costs.columns);
    }
  }
  return true;
}

/// Dijkstra's search from a free row to the nearest free column, on the reduced costs.
template <class T>
bool AssignmentSolver<T>::augment(const Costs<T>& costs, int free_row, Monitor& monitor) {
  distances_.assign(costs.columns, kInfinity<T>);
  visits_.assign(1, {free_row, -1, 0, 0});
  kernels::Minimum<T> nearest{};
  while (true) {
    const Visit& visit = visits_.back();
    nearest = kernels::relax(costs[visit.row], open_prices_.data(), visit.offset, taken_.data(),
                             costs.columns, distances_.data());
    if (nearest.value == kInfinity<T>) return false;
    const int column = nearest.column;
    const int row = row_of_[column];
    if (row < 0) break;
    visits_.push_back(
        {row, column, nearest.value, nearest.value - (costs[row][column] - prices_[column])});
    open_prices_[column] = -kInfinity<T>;
    distances_[column] = kInfinity<T>;
  }
  monitor.poll(std::ssize(visits_) * costs.columns);

  // The scans keep no predecessors: the few on the path are cheaper to find again.
  Index end = std::ssize(visits_);
  T distance = nearest.value;
  for (int column = nearest.column; column >= 0;) {
    const auto through = [&](const Visit& visit) {
      return (costs[visit.row][column] - prices_[column]) + visit.offset;
    };
    Index before = 0;
    while (before + 1 < end && through(visits_[before]) > distance) ++before;
    assign(visits_[before].row, column);
    column = visits_[before].column;
    distance = visits_[before].distance;
    end = before;
  }
  for (const Visit& visit : std::span(visits_).subspan(1)) {
    prices_[visit.column] += visit.distance - nearest.value;
    open_prices_[visit.column] = prices_[visit.column];
  }
  return true;
}

template class AssignmentSolver<float>;
template class AssignmentSolver<double>;

}  // namespace graphmetry
