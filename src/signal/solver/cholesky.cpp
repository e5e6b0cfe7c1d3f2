#include "signal/solver/cholesky.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <cmath>

namespace graphmetry {
namespace {

Permutation minimum_degree_order(const SparseMatrix& weights) {
  using Pattern = Eigen::SparseMatrix<float>;
  const int n = weights.rows();
  // Eigen wants the diagonal present, and only reads the pattern.
  Pattern lower(n, n);
  lower.reserve(weights.entries() / 2 + n);
  for (int node = 0; node < n; ++node) {
    lower.startVec(node);
    lower.insertBackByOuterInnerUnordered(node, node) = 1;
    weights.for_row(node, [&](int other, double /*weight*/) {
      if (other > node) lower.insertBackByOuterInnerUnordered(node, other) = 1;
    });
  }
  lower.finalize();
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(lower.selfadjointView<Eigen::Lower>(), order);
  return {order.indices().begin(), order.indices().end()};
}

/// Steps of an elimination, numbered in its order.
class Elimination {
 public:
  Elimination(const DominantSystem& system, Monitor& monitor)
      : system_(system),
        monitor_(monitor),
        n_(system.size()),
        order_(minimum_degree_order(system.weights)),
        step_of_(inverse(order_)) {}

  bool lay_out(double most_operations) {
    std::vector<int> lengths(n_);
    double operations = 0;
    Index entries = 0;
    const bool affordable = for_each_entry([&](int step, int /*later*/) {
      operations += ++lengths[step];
      return operations <= most_operations && ++entries < kMaxSparseSize;
    });
    if (!affordable) return false;
    multipliers_ = with_row_lengths(lengths);
    std::copy_n(multipliers_.starts.begin(), n_, lengths.begin());
    return for_each_entry([&](int step, int later) {
      multipliers_.columns[lengths[step]++] = later;
      return true;
    });
  }

  /// Left-looking: each step gathers what the earlier ones added to its row.
  kernels::Factor eliminate() {
    const int* starts = multipliers_.starts.data();
    const int* later = multipliers_.columns.data();
    double* values = multipliers_.values.data();
    std::vector<double> row(n_);
    std::vector<double> pivots(n_);
    std::vector<double> row_sums(n_);
    // Each finished step waits in a list for the next step that it adds to.
    std::vector<int> first_waiting(n_, -1);
    std::vector<int> next_waiting(n_);
    std::vector<int> next_entry(n_);
    const auto wait = [&](int step, int entry) {
      next_entry[step] = entry;
      if (entry < starts[step + 1])
        next_waiting[step] = std::exchange(first_waiting[later[entry]], step);
    };
    for (int step = 0; step < n_; ++step) {
      double row_sum = system_.ground[order_[step]];
      system_.weights.for_row(order_[step], [&](int other, double weight) {
        row_sum += std::abs(weight) - weight;
        if (step_of_[other] > step) row[step_of_[other]] = weight;
      });
      for (int earlier = first_waiting[step]; earlier >= 0;) {
        const int entry = next_entry[earlier];
        const int end = starts[earlier + 1];
        const double weight = values[entry] * pivots[earlier];
        row_sum += values[entry] * row_sums[earlier];
        for (int e = entry + 1; e < end; ++e) row[later[e]] += weight * values[e];
        monitor_.poll(end - entry);
        wait(std::exchange(earlier, next_waiting[earlier]), entry + 1);
      }
      double pivot = row_sums[step] = row_sum;
      for (int e = starts[step]; e < starts[step + 1]; ++e) pivot += row[later[e]];
      pivots[step] = pivot = std::max(pivot, std::numeric_limits<double>::min());
      for (int e = starts[step]; e < starts[step + 1]; ++e) {
        values[e] = std::exchange(row[later[e]], 0) / pivot;
      }
      wait(step, starts[step]);
    }
    for (int& step : multipliers_.columns) step = order_[step];
    for (double& pivot : pivots) pivot = 1 / pivot;
    return {
        {order_.begin(), order_.end()}, std::move(multipliers_), {pivots.begin(), pivots.end()}};
  }

 private:
  /// Calls `visit(step, later)` for each entry of the factor, by ascending `later`, until it
  /// returns false. The entries for `later` lie on the paths from its edges up the elimination
  /// tree.
  template <class Visit>
  bool for_each_entry(const Visit& visit) {
    std::vector<int> parent(n_, -1);
    std::vector<int> seen_by(n_, -1);
    bool going = true;
    for (int later = 0; later < n_ && going; ++later) {
      Index visited = 0;
      system_.weights.for_row(order_[later], [&](int other, double /*weight*/) {
        for (int step = step_of_[other]; step < later && seen_by[step] != later;
             step = parent[step]) {
          seen_by[step] = later;
          if (parent[step] < 0) parent[step] = later;
          going &= visit(step, later);
          ++visited;
        }
      });
      monitor_.poll(visited);
    }
    return going;
  }

  const DominantSystem& system_;
  Monitor& monitor_;
  int n_;
  Permutation order_;
  Permutation step_of_;
  SparseMatrix multipliers_;
};

}  // namespace

std::optional<kernels::Factor> cholesky(const DominantSystem& system, double most_operations,
                                        Monitor& monitor) {
  Elimination elimination(system, monitor);
  if (!elimination.lay_out(most_operations)) return std::nullopt;
  return elimination.eliminate();
}

}  // namespace graphmetry
