#pragma once

#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/sparse_operator.hpp"

namespace graphmetry {

/// S^-1 (D + ground - W) S^-1 for the diagonal matrix S of the node scales.
struct Eigenproblem {
  const Graph& graph;
  const SparseOperator& matrix;  ///< In the graph's local order.
  double lambda_max;
  const Vector& node_scales;
  double ground;
  const Matrix& null_vectors;
};

/// Whether all eigenvectors are found sooner than these few.
[[nodiscard]] bool prefers_full_basis(int nodes, int k);

/// @throws std::invalid_argument if the iteration would need too much memory.
void check_basis_size(int nodes, int k);

/// The `k` smallest eigenpairs after the null space. A block of random vectors holds a part of
/// every eigenvector, so repeated eigenvalues are found. It is improved by Chebyshev filtering
/// where the wanted eigenvalues are not tiny against the largest, and otherwise by locally optimal
/// preconditioned steps (Knyazev) with the Laplacian solver's factor.
[[nodiscard]] Eigenpairs smallest_eigenpairs(const Eigenproblem& problem, int k,
                                             const EigenpairsOptions& options, Monitor& monitor);

}  // namespace graphmetry
