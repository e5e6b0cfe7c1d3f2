#pragma once

#include <vector>

#include "graphmetry/signal/reconstruct.hpp"
#include "signal/solver/laplacian_solver.hpp"

namespace graphmetry {

/// Distinct nodes, with the total weight of each.
struct Samples {
  std::vector<int> nodes;
  Vector weights;
  std::vector<bool> unreached;  ///< For each node, whether its component has no sample.
};

/// Solves (M' W M + gamma g(L)) z = M' W y by conjugate gradients. With g about L^p, the
/// preconditioner is (L + (M' W M / gamma)^(1/p))^-p. Above p = 2 that is too far off at the
/// samples, so it is then the exact inverse for (L + shift)^p, by Woodbury's formula.
class PenalisedDecoder {
 public:
  /// `response` replaces L^power if it is given.
  PenalisedDecoder(const Graph& graph, const Samples& samples, int power,
                   const std::optional<Filter>& response, Monitor& monitor);

  /// A gamma at which the penalty and the samples weigh about alike, at the samples' spacing.
  [[nodiscard]] double typical_gamma() const { return typical_gamma_; }

  /// The solution less the values placed at their nodes; so at those, minus the residuals.
  [[nodiscard]] Solution corrections(const ConstMatrixRef& values, double gamma, double tol,
                                     int max_iter);

 private:
  void fit_response(const Filter& response);
  void prepare_kernel();
  /// Both give a preconditioner for the weights of the samples, which holds until the next call.
  [[nodiscard]] std::function<void(Panel&)> by_roots(const Vector& fidelity, Index signals,
                                                     double tol);
  [[nodiscard]] std::function<void(Panel&)> by_kernel(const Vector& fidelity);
  void solve_repeatedly(LaplacianSolver& solver, MatrixRef signals) const;
  [[nodiscard]] Matrix penalise(Matrix signals) const;

  const Graph& graph_;
  const Samples& samples_;
  Monitor& monitor_;
  double top_;  ///< Eigenvalues are divided by this, and g by its value there.
  double low_;  ///< A guess at the eigenvalue whose wavelength is the samples' spacing.
  double peak_ = 1;
  double at_zero_ = 0;
  int power_;
  double typical_gamma_ = 1;
  Vector reached_;  ///< 1 or 0 for each node.
  std::optional<LaplacianSolver> root_solver_;
  std::optional<LaplacianSolver> kernel_solver_;
  Matrix kernel_;    ///< That one's inverse to the power, between the samples.
  Matrix series_;    ///< Of a response; or else
  Vector spectrum_;  ///< its values at all eigenvalues.
};

}  // namespace graphmetry
