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

/// The same where runs of steps share their remaining nodes, as in an exact factor.
struct BlockFactor {
  struct Block {
    int steps;
    int width;
  };
  std::vector<Block> blocks;
  /// For each block in turn, `width` nodes: its own, and then those that remain.
  Buffer<int> nodes;
  /// For each block in turn, a row of `width` for each step: the inverse pivot on the diagonal, and
  /// the multipliers to its right.
  Buffer<double> values;
};

/// Overwrites a row-major panel of 1, 2, 4 or 8 right-hand sides with the solutions.
void substitute(const Factor& factor, double* panel, Index width);
void substitute(const BlockFactor& factor, double* panel, Index width);

}  // namespace graphmetry::kernels
