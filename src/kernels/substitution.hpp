#pragma once

#include "graphmetry/core/sparse.hpp"

namespace graphmetry::kernels {

/// A symmetric matrix as the steps that eliminate its nodes, which is its L D L' factorisation.
struct Factor {
  Buffer<int> nodes;  ///< In the order of their elimination.
  /// Row `p` holds the nodes that remained at step `p`, each with minus its entry of L.
  SparseMatrix multipliers;
  Buffer<double> inverse_pivots;
};

/// Overwrites a row-major panel of 1, 2, 4 or 8 right-hand sides with the solutions.
void substitute(const Factor& factor, double* panel, Index width);

}  // namespace graphmetry::kernels
