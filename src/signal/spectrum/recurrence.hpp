#pragma once

#include <array>
#include <vector>

#include "graphmetry/signal/sparse_operator.hpp"
#include "signal/panel.hpp"

// Chebyshev polynomials of an operator whose eigenvalues lie from 0 to `lambda_max`. Signals are in
// the caller's order of the nodes, and are taken a panel at a time, so the work space stays small.

namespace graphmetry {

/// Where a search for moments stopped.
struct MomentState {
  std::vector<std::array<Panel, 2>>
      last_terms;  ///< For each panel of signals, like the rows below.
  Matrix moments;
};

struct Recurrence {
  const SparseOperator& matrix;
  double lambda_max;
  Monitor& monitor;

  /// Column s J + j of the result is row j of the series applied to signal s.
  template <class T>
  [[nodiscard]] MatrixOf<T> analyze(const Matrix& series,
                                    const Eigen::Ref<const MatrixOf<T>>& signals) const;

  /// The adjoint: column s of the result is the sum of row j applied to column s J + j.
  template <class T>
  [[nodiscard]] MatrixOf<T> synthesize(const Matrix& series,
                                       const Eigen::Ref<const MatrixOf<T>>& coefficients) const;

  /// x' T_k x, summed over the signals, for k from 0 to 2 `steps`.
  /// With the `state` of an earlier call on the same signals, it goes on from there.
  [[nodiscard]] Vector moments(const ConstMatrixRef& signals, int steps,
                               MomentState* state = nullptr) const;
};

}  // namespace graphmetry
