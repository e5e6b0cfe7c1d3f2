#pragma once

#include <cstdint>

#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

struct PyramidOptions {
  int levels = 3;  ///< Fewer are made if no edge is left.
  std::uint64_t random_state = 0;
};

struct PyramidCoefficients {
  Matrix coarse;  ///< The signals on the last graph.
  std::vector<Matrix>
      details;  ///< On each other graph: what interpolating from the next one misses.
};

/// A graph at several scales, and the transform that goes with them (Shuman, Faraji and
/// Vandergheynst). Each level keeps one side of a large cut, Kron-reduces to it, and sparsifies.
class Pyramid {
 public:
  explicit Pyramid(const Graph& graph, const PyramidOptions& options = {},
                   const Progress& progress = {});

  /// From another pyramid's `graphs` and `kept`.
  Pyramid(std::vector<Graph> graphs, std::vector<std::vector<int>> kept);

  /// The given graph first.
  [[nodiscard]] const std::vector<Graph>& graphs() const { return graphs_; }
  /// `kept()[l][k]` is the node of graph `l` that is node `k` of the next.
  [[nodiscard]] const std::vector<std::vector<int>>& kept() const { return kept_; }

  /// At each level: smooths, keeps the values at the kept nodes, and stores the error of their
  /// spline.
  [[nodiscard]] PyramidCoefficients analyze(const ConstMatrixRef& signals,
                                            const Progress& progress = {}) const;

  /// The inverse of `analyze`, up to rounding.
  [[nodiscard]] Matrix synthesize(const PyramidCoefficients& coefficients,
                                  const Progress& progress = {}) const;

  /// Zeroes the least important details of each signal, so that these and the coarse values
  /// together number at most `fraction` times the nodes.
  /// @throws std::invalid_argument if the coarse values alone are more.
  [[nodiscard]] PyramidCoefficients compress(PyramidCoefficients coefficients,
                                             double fraction) const;

 private:
  [[nodiscard]] Matrix predict(std::size_t level, const Matrix& coarse, Monitor& monitor) const;
  void check(const PyramidCoefficients& coefficients) const;

  std::vector<Graph> graphs_;
  std::vector<std::vector<int>> kept_;
};

}  // namespace graphmetry
