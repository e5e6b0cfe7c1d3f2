#pragma once

#include <cstdint>

#include "signal/null_space.hpp"
#include "signal/spectrum/recurrence.hpp"

// An eigenvalue is given here by its angle a, from 0 to pi: it is lambda_max sin^2(a / 2).
// A polynomial resolves all angles equally well.

namespace graphmetry {

/// A step from 1 to 0 at an angle, blurred by a Gaussian of standard deviation `width`.
struct SoftEdge {
  double angle;
  double width;

  /// As a Chebyshev series, which ends where the Gaussian's transform has fallen to `tail`.
  [[nodiscard]] Matrix series(double tail) const;

  /// The low-pass filter whose square is about this step, and which lets little through from the
  /// many eigenvalues above: they outnumber those below by `excess`.
  [[nodiscard]] Matrix low_pass(double excess) const;
};

/// The Chebyshev moments of an operator's eigenvalues, estimated from random signals. The Gaussian
/// blur has far lighter tails than Jackson's, so a million eigenvalues do not leak into a count of
/// ten.
class SpectralMoments {
 public:
  /// The `null_space`, if any, is counted exactly. Both must outlive this.
  SpectralMoments(const SparseOperator& matrix, double lambda_max, int probes, std::uint64_t seed,
                  const NullSpace* null_space = nullptr);

  /// Answers are then those of this order, whatever was asked before.
  void set_order(int order, Monitor& monitor);

  [[nodiscard]] int order() const { return order_; }
  [[nodiscard]] double width() const { return reach_ / order(); }

  [[nodiscard]] double angle_of(double eigenvalue) const;
  [[nodiscard]] double eigenvalue_at(double angle) const;

  /// Of the eigenvalues up to an angle.
  [[nodiscard]] double count(double angle) const;

  /// The angle at which the count is `k`.
  [[nodiscard]] double angle_at(double k) const;

  /// Whether `resolve` gave up, as it must for eigenvalues far below a millionth of the largest.
  [[nodiscard]] bool is_exhausted() const;

  /// Extends the moments until the blur around an angle, which may depend on them, holds at most
  /// two eigenvalues and the share `slack` of those below it.
  SoftEdge resolve(const std::function<double()>& angle, double slack, Monitor& monitor);

 private:
  const SparseOperator& matrix_;
  double lambda_max_;
  int probes_;
  std::uint64_t seed_;
  const NullSpace* null_space_;
  double reach_;  ///< The order times the width.
  int order_ = 0;
  Vector moments_;
  MomentState state_;  ///< Empty if the probes are too many to be held at once.
};

/// More for a smaller graph, where they are cheap.
[[nodiscard]] int usual_probes(Index nodes);

}  // namespace graphmetry
