#pragma once

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// The exact minimiser of |x - y|^2 / 2 + strength sum of w_ij |x_i - x_j|.
///
/// In the dual, each edge carries up to strength w_ij of the signal from one end to the other. A
/// piece of the graph is flat if a flow can level it. If none can, the minimum cut divides the
/// nodes that end above the piece's mean from the others, and both sides go on alone.
class TotalVariation {
 public:
  TotalVariation(const Graph& graph, Monitor& monitor);

  struct Fit {
    Vector values;
    Index pieces;  ///< Connected sets of equal value; the fit's degrees of freedom.
  };

  [[nodiscard]] Fit fit(const Vector& signal, double strength) const;

 private:
  Monitor& monitor_;
  const Permutation& order_;
  SparseMatrix weights_;  // In that order, without loops.
  Buffer<int> reverse_;   // The entry of each edge's other direction.
};

}  // namespace graphmetry
