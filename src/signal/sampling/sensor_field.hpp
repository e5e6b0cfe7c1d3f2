#pragma once

#include <vector>

#include "signal/solver/laplacian_solver.hpp"

namespace graphmetry {

/// The covariance C of a signal whose precision is the Laplacian, given its values at sensors that
/// come and go. One solver serves throughout: C x is its solution, less the harmonic function
/// through that solution's values at the sensors.
///
/// Adding or removing a sensor changes C by rank one. The diagonals of C and of its square follow
/// exactly, or on a large graph through samples whose covariances they are.
class SensorField {
 public:
  /// `fixed` nodes are known for good. Each of `sensors` is alone in its component, and every
  /// component has one or the other.
  SensorField(const Graph& graph, std::vector<bool> fixed, std::vector<int> sensors, Index capacity,
              Monitor& monitor);

  [[nodiscard]] const std::vector<int>& sensors() const { return sensors_; }
  [[nodiscard]] const Vector& variances() const { return variances_; }
  [[nodiscard]] bool is_estimated() const { return samples_.size() > 0; }
  [[nodiscard]] bool converged() const { return converged_; }

  [[nodiscard]] Matrix times(Matrix x);

  /// The variance of each node's difference from the mean of its component, up to a constant there.
  [[nodiscard]] Vector centred_variances();

  /// What a sensor at each node would take off the total variance, if the direction `freed` were
  /// first added to C. It may be empty.
  [[nodiscard]] Vector gains(const Vector& freed);

  /// The same for the squared residuals of given signals, which may rise.
  [[nodiscard]] Vector gains_on(const Matrix& residuals);

  /// The v for which removing a sensor adds v v' to C; empty if it is alone in its component.
  [[nodiscard]] Vector freed_by(Index sensor) const;
  /// The squared norm of that, or infinity.
  [[nodiscard]] double loss_of(Index sensor) const;

  /// `column` is that of C for the node.
  void add(int node, const Vector& column);
  void remove(Index sensor);

  /// From now on the variances are not kept up.
  void freeze() { frozen_ = true; }

 private:
  void start_exactly();
  void start_from_samples();
  void update(const Vector& v, double sign);
  void read_samples();
  /// Of the edges that lead from a known node to where a sensor's harmonic function is positive.
  [[nodiscard]] double pull(int node, Index sensor) const;
  [[nodiscard]] double conductance(Index sensor) const;

  const Graph& graph_;
  Monitor& monitor_;
  std::vector<int> known_;  ///< The fixed nodes.
  std::vector<int> sensors_;
  std::vector<bool> grounded_;  ///< In the solver.
  LaplacianSolver solver_;
  Matrix
      harmonics_;  ///< For each sensor, the harmonic function that is 1 there and 0 at the others.
  Vector squared_norms_;
  Vector variances_;
  Vector squares_;
  Matrix samples_;  ///< Columns whose covariance is C, and then C times fixed random signs.
  Index removals_ = 0;
  bool frozen_ = false;
  bool converged_ = true;
};

}  // namespace graphmetry
