#pragma once

#include <functional>

#include "signal/panel.hpp"

namespace graphmetry {

/// A positive definite matrix A and an approximation M of it, as they act on panels of 1, 2, 4 or 8
/// signals.
struct PanelSystem {
  std::function<void(const Panel& x, Panel& product)> multiply;
  /// Overwrites r with M^-1 r. If empty, M is the identity.
  std::function<void(Panel&)> precondition;
};

struct IterationLimits {
  double tol;  ///< Of the residual against the right-hand side, both in the norm of M^-1.
  int max_iter;
  bool foresee = false;  ///< Stop as soon as the pace shows that `max_iter` will not be enough.
};

/// Solves for each signal of a panel, and keeps its work space from call to call.
class ConjugateGradients {
 public:
  enum class Start { zero, given };

  /// Uses up the right-hand sides. Returns whether all signals met the tolerance.
  bool solve(const PanelSystem& system, Panel& right_side, Panel& x, Start start,
             const IterationLimits& limits, Monitor& monitor);

 private:
  Panel direction_;
  Panel work_;
};

}  // namespace graphmetry
