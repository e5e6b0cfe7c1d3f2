#pragma once

#include <span>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

/// The exact Kron reduction, in two steps, so that its size is known before its cost is paid.
class ExactKron {
 public:
  /// `position` holds each kept node's place in `keep`, and -1 for the others.
  ExactKron(const Graph& graph, std::span<const int> keep, std::span<const int> position,
            Monitor& monitor);

  /// Finds where the result has edges, and gives up when they are more than `max_edges`.
  [[nodiscard]] bool lay_out(Index max_edges);

  /// The weights above the diagonal. `converged` is cleared if a solve fell short.
  [[nodiscard]] SparseMatrix compute(bool& converged);

 private:
  /// A connected group of removed nodes.
  struct Island {
    std::vector<int> nodes;
    std::vector<int> shore;  ///< The places of the kept nodes around it, ascending.
  };

  bool solve_together(std::span<const Island> islands);
  void add_to_row(int row, std::span<const int> columns, const double* weights);

  const Graph& graph_;
  std::span<const int> keep_;
  std::span<const int> position_;
  Monitor& monitor_;
  std::vector<Island> islands_;  // By the length of their shores, none of which is below 2.
  SparseMatrix upper_;
};

}  // namespace graphmetry
