#pragma once

#include <optional>

#include "graphmetry/signal/solve_laplacian.hpp"
#include "graphmetry/signal/sparse_operator.hpp"
#include "kernels/substitution.hpp"
#include "signal/solver/conjugate_gradients.hpp"
#include "signal/solver/dominant_system.hpp"

namespace graphmetry {

/// How many right-hand sides to hold at once when there are very many: about 32 MB of them.
[[nodiscard]] inline Index signals_per_batch(Index rows) {
  const Index panels = (Index{1} << 22) / kernels::kPanelLanes / (rows + 1);
  return kernels::kPanelLanes * std::clamp<Index>(panels, 2, 32);
}

/// Solves a regular `DominantSystem` by the cheapest of three methods: conjugate gradients on the
/// diagonal scaling, for as long as they keep pace; an exact factor, where it is small or weak
/// links need it; and otherwise conjugate gradients on a sampled factor.
class SystemSolver {
 public:
  /// `signals` is the number of right-hand sides to expect over all calls.
  SystemSolver(DominantSystem system, Index signals, const SolveOptions& options, Monitor& monitor);

  /// Overwrites right-hand sides with solutions, and returns whether all met the tolerance.
  bool solve(MatrixRef signals);

  /// Makes an exact factor if the system is such that it will be cheap, and tells if there is one.
  bool factor_exactly();

  /// The same, but only for a tiny system, a tree or a mesh, where iteration is slow.
  bool factor_if_thin();

  /// Overwrites right-hand sides with rough solutions, by one linear, positive definite map.
  void precondition(MatrixRef signals);

 private:
  struct Work {
    Panel right_side;
    Panel solution;
    ConjugateGradients iteration;
  };

  bool factor_within(double most_operations);
  void choose_factor();
  void factor_by_sampling();
  void prepare_iteration();
  /// Returns the panels that fell short; with `foresee`, those are left as they were.
  std::vector<Index> solve_panels(MatrixRef& signals, const std::vector<Index>& panels,
                                  const std::optional<IterationLimits>& limits);
  bool solve_panel(MatrixRef& signals, Index panel, const std::optional<IterationLimits>& limits,
                   Work& work);

  DominantSystem system_;
  double passes_;  // The cost of all signals, in that of one.
  SolveOptions options_;
  Monitor& monitor_;
  SolveMethod method_ = SolveMethod::diagonal;
  bool tried_exact_ = false;
  bool trusted_ = true;
  Vector scales_;  // The iteration runs on the system with a diagonal of ones.
  std::optional<SparseOperator> scaled_weights_;
  kernels::Factor sampled_;
  kernels::BlockFactor exact_;
  std::vector<Work> work_;
};

}  // namespace graphmetry
