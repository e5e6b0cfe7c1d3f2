#include "signal/solver/system_solver.hpp"

#include <cmath>

#include "core/checks.hpp"
#include "graphmetry/core/error.hpp"
#include "signal/solver/cholesky.hpp"
#include "signal/solver/sampled_elimination.hpp"

namespace graphmetry {
namespace {

using kernels::kPanelLanes;

// Costs, in steps of plain conjugate gradients on one signal.
constexpr double kSampledFactorCost = 250;
constexpr double kSampledSolveCost = 200;
/// Multiply-adds of an exact factor that take as long as one entry of such a step.
constexpr double kOperationsPerEntry = 2;
/// A mesh of n nodes has an exact factor in about this many times n^1.5 multiply-adds.
constexpr double kMeshOperations = 10;

// Up to the first size an exact factor takes no time, and up to the second neither does its order.
constexpr int kTinySystem = 400;
constexpr int kSmallSystem = 4000;

/// With this share of each diagonal entry as ground, plain iteration takes under a hundred steps.
constexpr double kFirmGround = 0.03;
/// The ground's share of the whole diagonal bounds the smallest eigenvalue from above. Below this
/// one, plain iteration on a mesh takes longer than either factor.
constexpr double kFaintGround = 5e-4;

constexpr double kRoughestDiagonal = 1e-8;

// Limits of the `weak_link_ratio`: for plain conjugate gradients, for preferring any iteration to
// an exact factor, and for trusting one.
constexpr double kEvenLinks = 1e4;
constexpr double kWeakLinks = 1e8;
constexpr double kLostLinks = 1e13;
/// What an exact factor may take where weak links need it: about a quarter of a minute.
constexpr double kNeededOperations = 2e11;

/// With so few cycles, nearly all nodes are eliminated without fill.
bool is_tree_like(const DominantSystem& system) {
  return system.weights.entries() <= Index{2} * system.size() + kTinySystem;
}

}  // namespace

SystemSolver::SystemSolver(DominantSystem system, Index signals, const SolveOptions& options,
                           Monitor& monitor)
    : system_(std::move(system)),
      passes_(1 + static_cast<double>(signals - 1) / 4),
      options_(options),
      monitor_(monitor),
      work_(num_threads()) {
  check_tolerance(options.tol);
  require(options.max_iter > 0, "max_iter must be positive; got ", options.max_iter);
  if (options.method == SolveMethod::cholesky) {
    require(factor_within(kNeededOperations), "an exact factor of this graph takes more than ",
            kNeededOperations, R"( operations; leave the method at "auto")");
  }
  if (options.method == SolveMethod::sampled) factor_by_sampling();
}

bool SystemSolver::factor_within(double most_operations) {
  auto exact = cholesky(system_, most_operations, monitor_);
  if (!exact) return false;
  exact_ = std::move(*exact);
  method_ = SolveMethod::cholesky;
  return true;
}

bool SystemSolver::factor_exactly() {
  if (!std::exchange(tried_exact_, true) && options_.method == SolveMethod::automatic) {
    const double n = system_.size();
    const double entries = static_cast<double>(system_.weights.entries()) + 4 * n;
    const double affordable =
        kOperationsPerEntry * entries * (kSampledFactorCost + kSampledSolveCost * passes_);
    const bool promising =
        n <= kSmallSystem || is_tree_like(system_) ||
        (kMeshOperations * n * std::sqrt(n) <= affordable / 2 && is_mesh_like(system_));
    if (promising) factor_within(affordable);
  }
  return method_ == SolveMethod::cholesky;
}

void SystemSolver::choose_factor() {
  if (!factor_exactly()) factor_by_sampling();
}

void SystemSolver::factor_by_sampling() {
  if (scales_.size() == 0) scales_ = system_.diagonal().cwiseSqrt().cwiseInverse();
  sampled_ = sampled_factor(system_, monitor_);
  SparseMatrix& multipliers = sampled_.multipliers;
  parallel_rows(system_.size(), monitor_, [&](int step) {
    const double root = 1 / scales_[sampled_.nodes[step]];
    sampled_.inverse_pivots[step] *= root * root;
    for (int e = multipliers.starts[step]; e < multipliers.starts[step + 1]; ++e) {
      multipliers.values[e] *= scales_[multipliers.columns[e]] * root;
    }
  });
  method_ = SolveMethod::sampled;
}

bool SystemSolver::factor_if_thin() {
  return (system_.size() <= kTinySystem || is_tree_like(system_) || is_mesh_like(system_)) &&
         factor_exactly();
}

void SystemSolver::prepare_iteration() {
  const Vector diagonal = system_.diagonal();
  if (options_.method == SolveMethod::automatic) {
    const int n = system_.size();
    const double ground = system_.ground.cwiseQuotient(diagonal).minCoeff();
    const bool small = n <= (ground < kFirmGround ? kSmallSystem : kTinySystem);
    const bool slow = system_.ground.sum() < kFaintGround * diagonal.sum() && is_mesh_like(system_);
    if ((small || slow || is_tree_like(system_)) && factor_if_thin()) return;
    // No link is weaker than a node's own ground.
    const double ratio = ground * kEvenLinks > 2 ? 1 : weak_link_ratio(system_, monitor_);
    const bool needed = ratio > kWeakLinks && (ratio > kLostLinks || is_mesh_like(system_));
    if (needed && factor_within(kNeededOperations)) return;
    trusted_ = ratio <= kLostLinks;
    if (slow || ratio > kEvenLinks) choose_factor();
    if (method_ == SolveMethod::cholesky) return;
  }
  if (scales_.size() == 0) scales_ = diagonal.cwiseSqrt().cwiseInverse();
  scaled_weights_.emplace(system_.weights, Permutation(), monitor_, scales_);
}

bool SystemSolver::solve(MatrixRef signals) {
  if (signals.size() == 0) return true;
  if (method_ != SolveMethod::cholesky && !scaled_weights_) prepare_iteration();
  std::vector<Index> panels(count_blocks(signals.cols(), kPanelLanes));
  std::ranges::iota(panels, 0);
  if (method_ == SolveMethod::diagonal && options_.method == SolveMethod::automatic) {
    const auto worthwhile = static_cast<int>(kSampledSolveCost + kSampledFactorCost / passes_);
    // A rough residual says little here: the slowest modes hardly show in it.
    const double tol = std::min(options_.tol, kRoughestDiagonal);
    const IterationLimits limits{tol, std::min(worthwhile, options_.max_iter), true};
    // One panel shows whether the rest is worth trying.
    if (solve_panels(signals, {panels.back()}, limits).empty()) {
      panels.pop_back();
      panels = solve_panels(signals, panels, limits);
    }
    if (panels.empty()) return true;
    choose_factor();
  }
  if (method_ == SolveMethod::cholesky) return solve_panels(signals, panels, std::nullopt).empty();
  return solve_panels(signals, panels, {{options_.tol, options_.max_iter}}).empty() && trusted_;
}

void SystemSolver::precondition(MatrixRef signals) {
  if (method_ == SolveMethod::diagonal) choose_factor();
  std::vector<Index> panels(count_blocks(signals.cols(), kPanelLanes));
  std::ranges::iota(panels, 0);
  solve_panels(signals, panels, std::nullopt);
}

std::vector<Index> SystemSolver::solve_panels(MatrixRef& signals, const std::vector<Index>& panels,
                                              const std::optional<IterationLimits>& limits) {
  std::vector<Index> failed = panels;
  parallel_for(std::ssize(panels), static_cast<int>(work_.size()), monitor_,
               [&](Index k, int worker) {
                 if (solve_panel(signals, panels[k], limits, work_[worker])) failed[k] = -1;
               });
  std::erase(failed, -1);
  return failed;
}

bool SystemSolver::solve_panel(MatrixRef& signals, Index panel,
                               const std::optional<IterationLimits>& limits, Work& work) {
  const PanelColumns columns(panel, signals.cols(), kPanelLanes);
  const bool scaled = method_ != SolveMethod::cholesky;
  Panel& right_side = work.right_side;
  right_side.resize(signals.rows(), columns.width);
  kernels::LaneValues units{};
  for (Index row = 0; row < signals.rows(); ++row) {
    const double scale = scaled ? scales_[row] : 1;
    for (Index c = 0; c < columns.width; ++c) {
      right_side[row][c] = c < columns.count ? scale * signals(row, columns.first + c) : 0;
      units[c] = std::max(units[c], std::abs(right_side[row][c]));
    }
  }
  const auto substitute = [&](Panel& p) {
    scaled ? kernels::substitute(sampled_, p.data(), p.width())
           : kernels::substitute(exact_, p.data(), p.width());
  };
  bool converged = true;
  if (limits) {
    // At a size of about 1, the squares in the iteration neither overflow nor vanish.
    kernels::LaneValues inverses{};
    for (Index lane = 0; lane < kPanelLanes; ++lane) {
      double& unit = units[lane % columns.width];
      unit = std::max(unit, std::numeric_limits<double>::min());
      inverses[lane] = 1 / unit;
    }
    kernels::lane_update(right_side.data(), inverses, right_side.data(), {}, right_side.size());
    PanelSystem scaled_system{[&](const Panel& x, Panel& product) {
                                scaled_weights_->step({.a = -1, .b = 1}, x.matrix(),
                                                      product.matrix(), monitor_);
                              },
                              {}};
    if (method_ == SolveMethod::sampled) scaled_system.precondition = substitute;
    converged = work.iteration.solve(scaled_system, right_side, work.solution,
                                     ConjugateGradients::Start::zero, *limits, monitor_);
    if (!converged && limits->foresee) return false;
  } else {
    substitute(right_side);
    units.fill(1);
  }
  const Panel& solution = limits ? work.solution : right_side;
  for (Index row = 0; row < signals.rows(); ++row) {
    const double scale = scaled ? scales_[row] : 1;
    for (Index c = 0; c < columns.count; ++c) {
      signals(row, columns.first + c) = solution[row][c] * units[c] * scale;
    }
  }
  return converged;
}

}  // namespace graphmetry
