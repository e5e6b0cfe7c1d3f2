#pragma once

#include "graphmetry/learn/kernel_features.hpp"
#include "graphmetry/signal/filters.hpp"

namespace graphmetry {

/// Whose eigenvalues a response takes, with the degrees d = K 1. Those of the Laplacians lie from 0
/// to 1.
enum class KernelOperator {
  random_walk,  ///< I - K / d. Constants pass with the response at 0.
  normalized,   ///< I - d^(-1/2) K d^(-1/2).
  kernel,       ///< K.
  integral,     ///< K / N, which does not grow with the number of points.
};

struct KernelFilterOptions : KernelOptions {
  KernelOperator form = KernelOperator::random_walk;
};

/// All that is needed to filter at new points.
struct KernelFilterModel {
  KernelBasis basis;
  KernelOperator form = KernelOperator::random_walk;
  double points = 0;
  /// A sketched degree below this is raised to it, and the point keeps that share of its own value.
  double least_degree = 1;
  Vector means;  ///< Of the signals.
  Matrix ends;   ///< The responses where K is 0, and below those the responses at the eigenvalue 0.
  /// Times the basis: the degree, the kernel's sums of the centred signals, and for each response
  /// its low-rank part on the constant 1 and on each signal.
  Matrix coefficients;
};

struct KernelFiltered {
  KernelFilterModel model;
  Matrix values;  ///< Column c * outputs + j is signal c through response j.
};

/// g(operator) applied to signals at points, for the sketched kernel: g(0) I + Z h(Z' Z) Z' with
/// h(s) = (g(s) - g(0)) / s, and its like for the Laplacians.
[[nodiscard]] KernelFiltered kernel_filter(const ConstMatrixRef& points,
                                           const ConstMatrixRef& signals, const Filter& filter,
                                           const KernelFilterOptions& options = {},
                                           const Progress& progress = {});

/// The identity's term needs the signals at the new points. If they have no columns, the kernel's
/// average of the training values stands in; it is NaN where no landmark reaches.
[[nodiscard]] Matrix filter_at(const KernelFilterModel& model, const ConstMatrixRef& points,
                               const ConstMatrixRef& signals = Matrix(),
                               const Progress& progress = {});

struct CondenseOptions : KernelOptions {
  int n_iter = 5;
};

/// Moves each point to the kernel's average of all, and again with the new points' kernel and the
/// same bandwidth. They gather on the ridges of their density, and at last in its modes.
[[nodiscard]] Matrix condense(const ConstMatrixRef& points, const CondenseOptions& options = {},
                              const Progress& progress = {});

}  // namespace graphmetry
