#pragma once

#include "graphmetry/core/lazy.hpp"
#include "graphmetry/signal/graph.hpp"
#include "graphmetry/signal/sparse_operator.hpp"

namespace graphmetry {

struct GraphCache {
  Lazy<Components> components;
  Lazy<Permutation> order;
  Lazy<SparseOperator> laplacian;
  Lazy<double> lambda_max;
  Lazy<double> largest_eigenvalue;
  Lazy<Eigenpairs> fourier_basis;
};

/// The graph's `locality_order`.
[[nodiscard]] inline const Permutation& local_order(const Graph& graph, Monitor& monitor) {
  return graph.cache().order.get([&] { return locality_order(graph.weights(), monitor); });
}

}  // namespace graphmetry
