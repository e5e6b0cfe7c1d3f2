#include "signal/solver/conjugate_gradients.hpp"

#include <cmath>

namespace graphmetry {
namespace {

using kernels::kPanelLanes;
using kernels::LaneValues;

constexpr LaneValues kOnes{1, 1, 1, 1, 1, 1, 1, 1};

/// 0 for a signal that is solved already.
LaneValues ratios(const LaneValues& above, const LaneValues& below, double sign = 1) {
  LaneValues result;
  for (Index lane = 0; lane < kPanelLanes; ++lane) {
    result[lane] = below[lane] > 0 ? sign * above[lane] / below[lane] : 0;
  }
  return result;
}

/// Whether the pace of the latter half of the steps falls short of the goal.
bool falls_short(const std::vector<double>& log_errors, double log_goal, int max_iter) {
  constexpr Index kFewestSteps = 24;
  const Index steps = std::ssize(log_errors);
  if (steps < kFewestSteps) return false;
  const Index half = steps / 2;
  const double pace =
      (log_errors[steps - 1 - half] - log_errors.back()) / static_cast<double>(half);
  return log_errors.back() - pace * static_cast<double>(max_iter - steps) > log_goal;
}

}  // namespace

bool ConjugateGradients::solve(const PanelSystem& system, Panel& right_side, Panel& x, Start start,
                               const IterationLimits& limits, Monitor& monitor) {
  Panel& residual = right_side;
  for (Panel* panel : {&x, &direction_, &work_}) panel->resize(residual.rows(), residual.width());
  const Panel& improved = system.precondition ? work_ : residual;
  const auto measure = [&] {
    if (system.precondition) {
      work_.matrix() = residual.matrix();
      system.precondition(work_);
    }
    return dot_by_signal(residual, improved, monitor);
  };
  const LaneValues reference = measure();
  LaneValues squares = reference;
  if (start == Start::zero) {
    x.matrix().setZero();
  } else {
    system.multiply(x, work_);
    residual.matrix() -= work_.matrix();
    squares = measure();
  }
  direction_.matrix() = improved.matrix();

  const double log_goal = 2 * std::log(limits.tol);
  std::vector<double> log_errors;
  while (true) {
    const LaneValues shares = ratios(squares, reference);
    const double log_error = std::log(std::ranges::max(shares));
    if (log_error <= log_goal) return true;
    log_errors.push_back(log_errors.empty() ? log_error : std::min(log_error, log_errors.back()));
    if (std::ssize(log_errors) > limits.max_iter) return false;
    if (limits.foresee && falls_short(log_errors, log_goal, limits.max_iter)) return false;

    system.multiply(direction_, work_);
    const LaneValues curvatures = dot_by_signal(direction_, work_, monitor);
    const LaneValues forward = ratios(squares, curvatures);
    const LaneValues back = ratios(squares, curvatures, -1);
    LaneValues next = sum_by_signal(x, monitor, [&](Index begin, Index size) {
      double* part = residual.data() + begin;
      kernels::lane_update(part, kOnes, work_.data() + begin, back, size);
      if (!system.precondition) return kernels::lane_dots(part, part, size);
      std::copy_n(part, size, work_.data() + begin);
      return LaneValues{};
    });
    if (system.precondition) {
      system.precondition(work_);
      next = dot_by_signal(residual, work_, monitor);
    }
    const LaneValues kept = ratios(next, squares);
    parallel_blocks(x.size(), kFlatBlock, monitor, [&](Index begin, Index end) {
      double* part = direction_.data() + begin;
      kernels::lane_update(x.data() + begin, kOnes, part, forward, end - begin);
      kernels::lane_update(part, kept, improved.data() + begin, kOnes, end - begin);
    });
    squares = next;
  }
}

}  // namespace graphmetry
