#pragma once

#include <cstdint>
#include <optional>

#include "graphmetry/signal/sparse_operator.hpp"
#include "signal/impute/affinities.hpp"
#include "signal/solver/conjugate_gradients.hpp"

namespace graphmetry {

struct Couplings {
  double value;
  double change;
};

/// The Gaussian distribution of a table's gaps, given its readings. With L_T the Laplacian of the
/// time axis, C the removal of a series' mean, and S, L_v and L_c from the `Affinities`, the
/// precision is
///
///     Q = L_T x (S + change L_c) + value C x L_v.
///
/// No term sees a node's level, which is thus fitted along with the gaps.
class GapField {
 public:
  /// The gaps of a component that has no reading are left out.
  GapField(const Graph& graph, Matrix readings, Monitor& monitor);

  struct Gap {
    int node;
    int time;
    int distance;  ///< To the node's nearest reading; 0 if it has none.
    bool alone;    ///< Whether nearly all of its neighbours are missing too.
  };

  /// By node and then time.
  [[nodiscard]] const std::vector<Gap>& gaps() const { return gaps_; }

  /// Finds the gaps' means, starting from the last ones. Returns whether they met the tolerance.
  bool fit(const Couplings& couplings, double tol);

  /// For a node without a reading, the departure from its unknown level.
  [[nodiscard]] double mean(Index gap) const { return *solution_[gap] + offsets_[gaps_[gap].node]; }

  /// How the filled series curve around a gap, over one step and over the next: the node's own, and
  /// its neighbours' on average. They are 0 unless a reading is next to the gap: hidden readings
  /// always lie deeper than the real gaps around them, and tell nothing of those.
  [[nodiscard]] Eigen::Vector4d bends(Index gap) const;

  /// The gaps' variances under the last fit's couplings if the levels were known, up to one factor.
  [[nodiscard]] Vector variances(std::uint64_t seed) const;

 private:
  [[nodiscard]] int time_degree(int time) const { return (time > 0) + (time + 1 < values_.cols()); }
  /// Calls `visit(node, time, entry of Q)` for a gap's row, without the part that centring adds.
  template <class Visit>
  void for_row(const Gap& gap, const Visit& visit) const;
  [[nodiscard]] bool is_alone(const Gap& gap) const;
  void assemble(Panel& right_side);
  void factor_lines();
  void solve_lines(Panel& panel) const;
  void subtract_level_term(const Panel& x, Panel& product) const;
  void draw_noise(Panel& noise, std::uint64_t seed) const;

  const SparseMatrix& pattern_;
  Monitor& monitor_;
  Affinities affinities_;
  Matrix values_;         // The readings less their node's offset, and 0 in the gaps.
  Vector offsets_;        // The mean reading of each node, or 0.
  MatrixOf<int> gap_at_;  // -1 at a reading.
  std::vector<Gap> gaps_;
  std::vector<int> first_gaps_;  // Of each node, and the end.

  Couplings couplings_{};
  Vector along_time_;    // Minus the entry of Q between a node's successive times.
  Vector across_graph_;  // The value coupling times its degree.
  SparseMatrix entries_;
  std::optional<SparseOperator> precision_;
  // The factor of Q's tridiagonal part, which ties each gap to the one before it in time.
  Vector line_multipliers_;
  Vector line_inverse_pivots_;
  Panel solution_;
  ConjugateGradients iteration_;
};

}  // namespace graphmetry
