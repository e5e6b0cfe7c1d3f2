#pragma once

#include <vector>

#include "graphmetry/signal/reconstruct.hpp"

namespace graphmetry {

/// Distinct nodes, with the total weight of each.
struct Samples {
  std::vector<int> nodes;
  Vector weights;
  std::vector<bool> unreached;  ///< For each node, whether its component has no sample.
};

/// Solves (M' W M + gamma g(L)) z = M' W y by conjugate gradients. With g about a L^p, the
/// preconditioner is (L + (M' W M / (a gamma))^(1/p))^-p, which takes p solves.
class PenalisedDecoder {
 public:
  /// `response` replaces L^power if it is given.
  PenalisedDecoder(const Graph& graph, const Samples& samples, int power,
                   const std::optional<Filter>& response, Monitor& monitor);

  /// A gamma at which the penalty and the samples weigh about alike, at the samples' spacing.
  [[nodiscard]] double typical_gamma() const { return typical_gamma_; }

  /// The solution less the values placed at their nodes; so at those, minus the residuals.
  [[nodiscard]] Solution corrections(const ConstMatrixRef& values, double gamma, double tol,
                                     int max_iter) const;

 private:
  void fit_response(const Filter& response, double low);
  [[nodiscard]] Matrix penalise(Matrix signals) const;

  const Graph& graph_;
  const Samples& samples_;
  Monitor& monitor_;
  double top_;  ///< Eigenvalues are divided by this, and g by its value there.
  double peak_ = 1;
  double at_zero_ = 0;
  int power_;
  double typical_gamma_ = 1;
  Matrix series_;    ///< Of a response; or else
  Vector spectrum_;  ///< its values at all eigenvalues.
};

}  // namespace graphmetry
