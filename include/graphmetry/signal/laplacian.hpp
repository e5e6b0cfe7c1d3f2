#pragma once

#include "graphmetry/signal/graph.hpp"
#include "graphmetry/signal/sparse_operator.hpp"

// Signals are matrices with a row for each node and a column for each signal. Every function here
// throws std::invalid_argument for a graph without the Laplacian that its options name.

namespace graphmetry {

/// With sorted rows, each of which holds its diagonal entry.
[[nodiscard]] SparseMatrix laplacian(const Graph& graph);

/// Kept with the graph.
[[nodiscard]] const SparseOperator& laplacian_operator(const Graph& graph, Monitor& monitor);

/// A proven upper bound of the Laplacian's eigenvalues; 0 only if the Laplacian is 0.
[[nodiscard]] double lambda_max(const Graph& graph, const Progress& progress = {});

/// The largest eigenvalue, from below, to about four digits, by Lanczos steps.
[[nodiscard]] double largest_eigenvalue(const Graph& graph, const Progress& progress = {});

/// A row for each of `graph.edges()`: sqrt(|w|) (x_target - sign(w) x_source), where x is first
/// divided by the root of the degree for the normalised Laplacian.
[[nodiscard]] Matrix gradient(const Graph& graph, const ConstMatrixRef& signals);

/// The adjoint of the gradient, so that the divergence of the gradient is the Laplacian.
[[nodiscard]] Matrix divergence(const Graph& graph, const ConstMatrixRef& flows);

/// x' L x for each signal, as the sum of its squared gradient.
[[nodiscard]] Vector smoothness(const Graph& graph, const ConstMatrixRef& signals);

}  // namespace graphmetry
