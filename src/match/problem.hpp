#pragma once

#include <span>
#include <vector>

#include "graphmetry/match/matcher.hpp"
#include "kernels/swaps.hpp"

namespace graphmetry {

/// A matching task as the kernels want it: maximise a quadratic plus a linear term (see
/// `kernels::SwapState`), in single precision and free of the weights' unit.
///
/// Each layer is split into its symmetric and its antisymmetric part, which match independently.
/// A part that is constant in either graph cannot affect the answer and is left out. Loops and node
/// attributes make the linear term, which is minus infinity where roles differ.
class Problem {
 public:
  struct SparseView {
    kernels::SparseSquare target;
    kernels::SparseSquare graph;
  };

  /// Replaces the problem, reusing its memory.
  void load(const MatchTask& task, double node_weight, Monitor& monitor);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::span<const kernels::View> views() const { return {views_.data(), used_}; }
  [[nodiscard]] int symmetric_views() const { return symmetric_views_; }

  /// Node by slot; null if it would be all zero.
  [[nodiscard]] const kernels::Square* linear() const { return has_linear_ ? &linear_ : nullptr; }

  /// The same views again. A side's lists are empty unless sparse products pay off for it.
  [[nodiscard]] const SparseView& sparse_view(int view) const { return sparse_views_[view]; }

  /// The objective, summed in double precision so that small weights count beside huge ones.
  [[nodiscard]] double value(std::span<const int> p) const;

  /// How far the squared distance falls when the objective rises by 1.
  [[nodiscard]] double unit() const { return unit_; }

  /// +1 for a symmetric view and -1 for an antisymmetric one.
  [[nodiscard]] float parity(int view) const { return view < symmetric_views_ ? 1.0F : -1.0F; }

  /// The positions that share a role with `position`, itself included.
  [[nodiscard]] std::span<const int> role_mates(int position) const {
    return std::span(by_role_).subspan(role_start_[position], role_count_[position]);
  }

  /// The positions that have a role mate other than themselves.
  [[nodiscard]] std::span<const int> movable() const { return movable_; }

 private:
  /// Of the off-diagonal entries x = (i, j) and y = (j, i) of one layer of one graph.
  struct LayerRange {
    double shift = 0;      ///< The value of x + y nearest to zero: a constant that may be removed.
    double spread = 0;     ///< The largest |x + y - shift|; 0 if x + y is constant.
    double asymmetry = 0;  ///< The largest |x - y|.
  };
  struct Layer {
    LayerRange target;
    LayerRange graph;
    int symmetric_view = -1;
    int antisymmetric_view = -1;
  };

  [[nodiscard]] static LayerRange measure(const GraphView& graph, int layer);
  void choose_views(const MatchTask& task);
  void fill_side(const GraphView& graph, LayerRange Layer::* range,
                 kernels::Square kernels::View::* side, double scale);
  [[nodiscard]] double gather_node_terms(const MatchTask& task, double node_weight);
  void fill_linear(std::span<const int> roles, double scale);
  void group_roles(std::span<const int> roles);

  int size_ = 0;
  double unit_ = 0;
  std::vector<Layer> layers_;
  std::vector<kernels::View> views_;
  std::vector<SparseView> sparse_views_;
  std::size_t used_ = 0;
  int symmetric_views_ = 0;
  std::vector<double> node_terms_;  ///< For each term, its value in each slot and at each node.
  std::vector<double> linear_row_;
  kernels::Square linear_;
  bool has_linear_ = false;
  std::vector<int> by_role_;
  std::vector<int> role_start_;
  std::vector<int> role_count_;
  std::vector<int> movable_;
};

}  // namespace graphmetry
