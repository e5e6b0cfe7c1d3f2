#include "signal/solver/cholesky.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <array>
#include <cmath>

#include "core/serial_blas.hpp"
#include "kernels/rows.hpp"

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

/// More steps in a block would waste more room below its diagonal, and leave the cache.
constexpr int kMostSteps = 48;
/// An update of fewer multiply-adds is not worth a call to BLAS.
constexpr Index kSmallUpdate = 300;

/// Steps of an elimination, numbered in its order, and taken in blocks that share their later steps
/// (supernodes).
class Elimination {
 public:
  Elimination(const DominantSystem& system, Monitor& monitor)
      : system_(system),
        monitor_(monitor),
        n_(system.size()),
        order_(minimum_degree_order(system.weights)),
        step_of_(inverse(order_)),
        block_of_(identity_permutation(n_)) {}

  bool lay_out(double most_operations) {
    std::vector<int> lengths(n_);
    std::vector<bool> leads_to_next(n_);
    double operations = 0;
    Index entries = 0;
    const bool affordable = for_each_entry([&](int step, int later) {
      if (later == step + 1) leads_to_next[step] = true;
      operations += ++lengths[step];
      return operations <= most_operations && ++entries < kMaxSparseSize;
    });
    if (!affordable) return false;

    auto& blocks = factor_.blocks;
    for (int step = 0; step < n_; ++step) {
      const bool joins = step > 0 && leads_to_next[step - 1] &&
                         lengths[step - 1] == lengths[step] + 1 && blocks.back().steps < kMostSteps;
      if (!joins) blocks.push_back({0, 1 + lengths[step]});
      ++blocks.back().steps;
      block_of_[step] = static_cast<int>(blocks.size()) - 1;
    }
    starts_.resize(blocks.size() + 1);
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      starts_[b + 1] = {starts_[b].node + blocks[b].width,
                        starts_[b].value + Index{blocks[b].steps} * blocks[b].width};
    }
    factor_.nodes.resize(starts_.back().node);
    factor_.values.resize(starts_.back().value);
    std::ranges::fill(lengths, 0);
    const auto list = [&](int block, int step) {
      steps_of(block)[lengths[block]++] = step;
      return true;
    };
    for (int step = 0; step < n_; ++step) list(block_of_[step], step);
    return for_each_entry(list);
  }

  /// Left-looking: each block gathers what the earlier ones add to its rows.
  kernels::BlockFactor eliminate() {
    const SerialBlas serial;
    const auto count = static_cast<int>(factor_.blocks.size());
    place_.resize(n_);
    pivots_.resize(n_);
    row_sums_.resize(n_);
    // Each finished block waits in a list for the next block that it adds to.
    std::vector<int> first_waiting(count, -1);
    std::vector<int> next_waiting(count);
    std::vector<int> next_column(count);
    const auto wait = [&](int block, int column) {
      next_column[block] = column;
      if (column == factor_.blocks[block].width) return;
      next_waiting[block] = std::exchange(first_waiting[block_of_[steps_of(block)[column]]], block);
    };
    for (int block = 0; block < count; ++block) {
      start_from_weights(block);
      for (int earlier = first_waiting[block]; earlier >= 0;) {
        const int column = add_earlier(block, earlier, next_column[earlier]);
        wait(std::exchange(earlier, next_waiting[earlier]), column);
      }
      eliminate_within(block);
      wait(block, factor_.blocks[block].steps);
    }
    for (int& step : factor_.nodes) step = order_[step];
    return std::move(factor_);
  }

 private:
  struct Start {
    Index node;
    Index value;
  };

  [[nodiscard]] std::span<int> steps_of(int block) {
    return std::span(factor_.nodes).subspan(starts_[block].node, factor_.blocks[block].width);
  }
  [[nodiscard]] Eigen::Map<Matrix> rows_of(int block) {
    return {&factor_.values[starts_[block].value], factor_.blocks[block].steps,
            factor_.blocks[block].width};
  }

  void start_from_weights(int block) {
    const std::span<const int> steps = steps_of(block);
    for (int column = 0; column < std::ssize(steps); ++column) place_[steps[column]] = column;
    auto rows = rows_of(block);
    rows.setZero();
    for (Index k = 0; k < rows.rows(); ++k) {
      const int step = steps[k];
      row_sums_[step] = system_.ground[order_[step]];
      system_.weights.for_row(order_[step], [&](int other, double weight) {
        row_sums_[step] += std::abs(weight) - weight;
        if (step_of_[other] > step) rows(k, place_[step_of_[other]]) = weight;
      });
    }
  }

  /// @returns the first column of `earlier` after those of `block`, which start at `first`.
  int add_earlier(int block, int earlier, int first) {
    auto rows = rows_of(block);
    const int first_step = steps_of(earlier)[0];
    const std::span<const int> later = steps_of(earlier).subspan(first);
    const Index width = std::ssize(later);
    const auto multipliers = rows_of(earlier).rightCols(width);
    const Index depth = multipliers.rows();
    int hits = 1;
    while (hits < width && block_of_[later[hits]] == block) ++hits;
    places_.resize(width);
    std::ranges::transform(later, places_.begin(), [&](int step) { return place_[step]; });

    scratch_.resize(std::max<std::size_t>(scratch_.size(), hits * (depth + width)));
    Eigen::Map<Matrix> weights(scratch_.data(), hits, depth);
    for (Index k = 0; k < depth; ++k) {
      for (Index h = 0; h < hits; ++h) {
        weights(h, k) = multipliers(k, h) * pivots_[first_step + k];
        row_sums_[later[h]] += multipliers(k, h) * row_sums_[first_step + k];
      }
    }
    const auto add = [&](Index h, double factor, const double* values) {
      double* row = rows.row(places_[h]).data();
      for (Index c = h + 1; c < width; ++c) row[places_[c]] += factor * values[c];
    };
    if (depth == 1 || depth * hits * width < kSmallUpdate) {
      for (Index h = 0; h < hits; ++h) {
        for (Index k = 0; k < depth; ++k) add(h, weights(h, k), multipliers.row(k).data());
      }
    } else {
      Eigen::Map<Matrix> product(scratch_.data() + weights.size(), hits, width);
      multiply(weights, multipliers, product);
      for (Index h = 0; h < hits; ++h) add(h, 1, product.row(h).data());
    }
    monitor_.poll(depth * hits * width);
    return first + hits;
  }

  void eliminate_within(int block) {
    auto rows = rows_of(block);
    double* pivots = &pivots_[steps_of(block)[0]];
    double* row_sums = &row_sums_[steps_of(block)[0]];
    std::array<double, kMostSteps> weights;
    for (Index k = 0; k < rows.rows(); ++k) {
      auto rest = rows.row(k).tail(rows.cols() - k - 1);
      for (Index j = 0; j < k; ++j) {
        weights[j] = rows(j, k) * pivots[j];
        row_sums[k] += rows(j, k) * row_sums[j];
      }
      if (k > 0) {
        kernels::combine_rows({weights.data(), 0, 1}, {rows.data() + k + 1, k, rows.cols()},
                              rest.size(), true, {rest.data(), 1, 0});
      }
      pivots[k] = std::max(row_sums[k] + rest.sum(), std::numeric_limits<double>::min());
      rest /= pivots[k];
      rows(k, k) = 1 / pivots[k];
    }
  }

  /// Calls `visit(block, later)` for each later step that a block adds to, by ascending `later`,
  /// until it returns false. Those blocks lie on the paths from that step's edges up the
  /// elimination tree.
  template <class Visit>
  bool for_each_entry(const Visit& visit) {
    std::vector<int> parent(n_, -1);
    std::vector<int> seen_by(n_, -1);
    bool going = true;
    for (int later = 0; later < n_ && going; ++later) {
      const int own = block_of_[later];
      Index visited = 0;
      system_.weights.for_row(order_[later], [&](int other, double /*weight*/) {
        for (int block = block_of_[step_of_[other]]; block < own && seen_by[block] != later;
             block = parent[block]) {
          seen_by[block] = later;
          if (parent[block] < 0) parent[block] = own;
          going &= visit(block, later);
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
  std::vector<int> block_of_;  // Until they are laid out, each step is a block.
  std::vector<Start> starts_;
  kernels::BlockFactor factor_;
  std::vector<double> pivots_;
  std::vector<double> row_sums_;
  std::vector<int> place_;  // Of each step among the present block's columns.
  std::vector<int> places_;
  Buffer<double> scratch_;
};

}  // namespace

std::optional<kernels::BlockFactor> cholesky(const DominantSystem& system, double most_operations,
                                             Monitor& monitor) {
  Elimination elimination(system, monitor);
  if (!elimination.lay_out(most_operations)) return std::nullopt;
  return elimination.eliminate();
}

}  // namespace graphmetry
