#pragma once

#include <vector>

#include "match/assignment_solver.hpp"
#include "match/problem.hpp"

namespace graphmetry {

/// What the methods share that replace a permutation by a doubly stochastic matrix, the plan, which
/// spreads each node over the slots. Plans and scores are node by slot.
class Relaxation {
 public:
  Relaxation(const Problem& problem, Monitor& monitor);

  /// Sets `out` to the objective's gradient at `plan`, plus `kept` times what it held. The plan is
  /// left transposed.
  void gradient(kernels::Square& plan, float kept, kernels::Square& out);

  /// The doubly stochastic matrix proportional to exp(beta * scores), roughly, by
  /// Sinkhorn's scaling. It starts from the column scales of the last call, unless `afresh`. The
  /// plan may be the scores themselves.
  void soften(const kernels::Square& scores, float beta, bool afresh, kernels::Square& plan);

  /// The permutation with the highest total score. It starts from the prices of the last call,
  /// unless `afresh`.
  [[nodiscard]] Permutation harden(const kernels::Square& scores, bool afresh);

  /// Makes the scores minus infinity where the roles differ.
  void forbid(kernels::Square& scores) const;

 private:
  void transpose(kernels::Square& matrix);
  /// `out = base + transpose(view's side) * right`.
  void multiply(int view, const kernels::Square& dense, const kernels::SparseSquare& sparse,
                const kernels::Square& right, const kernels::Square* base, kernels::Square& out);
  void guess_potentials(const kernels::Square& scores, float beta);

  const Problem& problem_;
  Monitor& monitor_;
  kernels::Square scratch_;
  float last_beta_ = 1;
  kernels::AlignedVector<float> potentials_;  ///< Logarithms of the column scales.
  kernels::AlignedVector<float> scales_;
  kernels::AlignedVector<float> column_sums_;  ///< One padded row for each range of rows.
  AssignmentSolver<float> solver_;
};

/// The root mean square of the finite entries, once the effects of rows and columns, which no
/// assignment can change, are removed.
[[nodiscard]] double interaction_spread(const kernels::Square& matrix, Monitor& monitor);

}  // namespace graphmetry
