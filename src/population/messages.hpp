#pragma once

#include <span>
#include <vector>

#include "population/aligned_sample.hpp"

// A request to a shard is a heading, the shard's weights, and the arguments of its step. The
// heading holds the step, the number of the shard's first graph, and any plain numbers.

namespace graphmetry {

enum class Step {
  pass,     ///< Takes `plan_numbers`, the graphs that may move, and a model's part.
  reseat,   ///< Takes graphs and a permutation.
  restore,  ///< Takes graphs, or none for all.
  seat_as_given,
  order_canonically,
  // The rest only ask, and leave no state.
  aligned,       ///< Of the graph in the heading.
  permutations,  ///< Takes an order of the slots; the heading says how many graphs.
  squared_distances,
  gains,
};

inline constexpr int kFirstArgument = 2;

/// The first number of a model's part.
enum class ModelKind { linear, subspace, scatter, clusters };

/// A pass replies with every `stride`-th of its largest squared distances, at most so many.
inline constexpr Index kMostExtremes = 256;

template <class... Values>
[[nodiscard]] Matrix numbers(Values... values) {
  return Matrix{{static_cast<double>(values)...}};
}

template <class Range>
[[nodiscard]] Matrix column_of(const Range& values) {
  Matrix column(std::ssize(values), 1);
  std::ranges::copy(values, column.data());
  return column;
}

[[nodiscard]] inline std::span<const double> values_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

template <class Integer>
[[nodiscard]] std::vector<Integer> whole_numbers(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

/// All of a plan but `only`, and what the refit alone needs.
[[nodiscard]] inline Matrix plan_numbers(const Realignment& plan, double outlier_threshold) {
  const std::uint64_t state = plan.random.state();
  return numbers(state >> 32U, state & 0xffffffffU, plan.share, plan.warm, plan.tentative,
                 plan.leave_out, plan.repulsion, plan.own_target, plan.rival_share, plan.thorough,
                 outlier_threshold);
}

[[nodiscard]] inline Realignment plan_from(const Matrix& n, const Matrix& only) {
  return {.random = Random::with_state(static_cast<std::uint64_t>(n(0)) << 32U |
                                       static_cast<std::uint64_t>(n(1))),
          .share = n(2),
          .warm = n(3) != 0,
          .tentative = n(4) != 0,
          .leave_out = n(5) != 0,
          .repulsion = n(6),
          .only = values_of(only),
          .own_target = n(7) != 0,
          .rival_share = n(8),
          .thorough = n(9) != 0,
          .outlier_threshold = n(10)};
}

}  // namespace graphmetry
