#pragma once

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

enum class SolveMethod {
  automatic,
  diagonal,  ///< Conjugate gradients on the diagonal scaling.
  sampled,   ///< Conjugate gradients on a factor whose fill is sampled.
  cholesky,  ///< An exact sparse factor.
};

struct SolveOptions {
  /// Iterations end when the preconditioned residual is this share of the right-hand side.
  double tol = 1e-10;
  int max_iter = 2000;
  SolveMethod method = SolveMethod::automatic;
};

template <class T>
struct SolutionOf {
  MatrixOf<T> values;
  /// False if `max_iter` ended a solve, or if links were too weak for any but an exact factor and
  /// that was too large.
  bool converged = true;
};

using Solution = SolutionOf<double>;

/// Solves (L + shift I) x = b for each column of `b`. With no shift, x is the pseudo-inverse of L
/// times b. Except for an exact factor, time and memory are nearly linear in the edges.
[[nodiscard]] Solution solve_laplacian(const Graph& graph, const ConstMatrixRef& b,
                                       double shift = 0, const SolveOptions& options = {},
                                       const Progress& progress = {});

}  // namespace graphmetry
