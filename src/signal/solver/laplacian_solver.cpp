#include "signal/solver/laplacian_solver.hpp"

#include "graphmetry/core/error.hpp"
#include "signal/graph_cache.hpp"
#include "signal/null_space.hpp"

namespace graphmetry {

// With S the node scales, the normalised system is (D - W + S^2 shift) u = S b for x = S u.
LaplacianSolver::LaplacianSolver(const Graph& graph, const LaplacianSystem& equations,
                                 Index signals, const SolveOptions& options, Monitor& monitor)
    : monitor_(monitor),
      free_nodes_(local_order(graph, monitor)),
      scales_(node_scales(graph, equations.kind)) {
  if (!equations.fixed.empty()) {
    std::erase_if(free_nodes_, [&](int node) { return equations.fixed[node]; });
  }
  Restriction restriction = restrict_to(graph.weights(), free_nodes_, monitor);
  for (Index k = 0; equations.shift.size() > 0 && k < std::ssize(free_nodes_); ++k) {
    const int node = free_nodes_[k];
    restriction.system.ground[k] += equations.shift[node] * scales_[node] * scales_[node];
  }
  border_ = std::move(restriction.border);
  solver_.emplace(std::move(restriction.system), signals, options, monitor);
}

bool LaplacianSolver::solve(MatrixRef x) {
  Matrix free = large_matrix(std::ssize(free_nodes_), x.cols());
  const Index block = rows_per_block(free.rows(), free.size() * 4);
  const auto gather = [&](int k) {
    const int node = free_nodes_[k];
    for (Index c = 0; c < x.cols(); ++c) free(k, c) = scales_[node] * x(node, c);
    border_.for_row(k, [&](int other, double weight) {
      const double pull = weight / scales_[other];
      for (Index c = 0; c < x.cols(); ++c) free(k, c) += pull * x(other, c);
    });
  };
  parallel_rows(free.rows(), monitor_, gather, block);
  const bool converged = solver_->solve(free);
  require(free.allFinite(), "the solution overflows; rescale the values or the weights");
  const auto scatter = [&](int k) {
    const int node = free_nodes_[k];
    for (Index c = 0; c < x.cols(); ++c) x(node, c) = scales_[node] * free(k, c);
  };
  parallel_rows(free.rows(), monitor_, scatter, block);
  return converged;
}

std::vector<bool> anchors(const Graph& graph) {
  const NullSpace null_space(graph);
  std::vector<int> best(null_space.dimension(), -1);
  for (int node = 0; node < graph.n_nodes(); ++node) {
    if (null_space.vector_of(node) < 0) continue;
    int& anchor = best[null_space.vector_of(node)];
    if (anchor < 0 || graph.degrees()[node] > graph.degrees()[anchor]) anchor = node;
  }
  std::vector<bool> fixed(graph.n_nodes());
  for (const int node : best) fixed[node] = true;
  return fixed;
}

}  // namespace graphmetry
