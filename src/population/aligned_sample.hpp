#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "graphmetry/core/random.hpp"
#include "graphmetry/match/matcher.hpp"
#include "graphmetry/population/model.hpp"
#include "match/slots.hpp"

namespace graphmetry {

/// How a round realigns the graphs.
struct Realignment {
  Random random;
  double share = 1;  ///< As in `MatchTask`, like the next two.
  bool warm = true;
  bool tentative = false;
  /// Aim at the fit that leaves the graph out, so that it does not attract itself.
  bool leave_out = true;
  double repulsion = 0;  ///< Aim further from the graph by this multiple of its residual.
  std::span<const double> only = {};  ///< If not empty, just the graphs whose entry is not 0 move.
  bool own_target = true;             ///< Search towards the graph's present target.
  double rival_share = 0;             ///< As `share`, for the model's rivals; 0 to try none.
  double stretch = 1;                 ///< For the refit that follows; see `Model::refit`.
};

/// Graphs with their current seatings, and the one pass over them that a round takes: a map over
/// the graphs against a frozen model, then a sum over fixed blocks in a fixed order. No aligned
/// copy of the sample is kept.
class AlignedSample {
 public:
  /// `weights` sum to 1.
  AlignedSample(std::span<const GraphView> graphs, std::vector<double> weights,
                const MatchOptions& options, Monitor& monitor);

  /// A pass and a refit. With a null `plan` the seatings stay as they are.
  /// @returns the model's objective after both.
  double round(Model& model, const Realignment* plan = nullptr);

  /// A pass without a refit.
  /// @returns the model's loss.
  double measure(const Model& model, const Realignment* plan = nullptr) {
    return pass(model, plan, false);
  }

  /// Reorders the slots of one graph by a permutation that keeps their roles.
  void reseat(Index graph, std::span<const int> p) {
    std::ranges::copy(compose(seating(graph), p), seating(graph).begin());
  }

  /// Seats every graph in its canonical order, or in the order given.
  void seat_canonically();
  void seat_as_given();

  /// One graph as it is seated, as a row.
  [[nodiscard]] Matrix aligned(Index graph) const;
  void write_aligned(Index graph, double* row) const;

  [[nodiscard]] Index size() const { return std::ssize(graphs_); }
  [[nodiscard]] GraphShape shape() const { return shape_; }
  [[nodiscard]] const MatchOptions& options() const { return options_; }
  [[nodiscard]] bool is_labelled() const { return options_.matcher == MatcherKind::identity; }
  [[nodiscard]] Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }
  [[nodiscard]] std::span<int> seating(Index graph) {
    return std::span(seatings_).subspan(graph * slots_.size, slots_.size);
  }
  /// All seatings, one after the other.
  [[nodiscard]] std::vector<int>& seatings() { return seatings_; }

  /// From the last pass: each graph's squared distance to its fitted value.
  [[nodiscard]] std::span<const double> squared_distances() const { return squared_distances_; }
  /// From the last pass that realigned: what each graph's move would take off the objective if it
  /// were the only one, and 0 for a graph that stayed.
  [[nodiscard]] std::span<const double> gains() const { return gains_; }

 private:
  struct Worker {
    std::unique_ptr<Matcher> matcher;
    Matrix aligned;
    Matrix fitted;
    Matrix target;
    Matrix trial;
  };

  [[nodiscard]] Index block_size(const Model& model) const;
  [[nodiscard]] double outlier_threshold() const;
  /// @returns the loss against the frozen model. Leaves the sums, if wanted, in the first block.
  double pass(const Model& model, const Realignment* plan, bool with_sums);
  void pass_over(Index first, Index count, const Model& model, const Realignment* plan,
                 Worker& worker, Matrix& sums);
  void realign(Index graph, Index row, const Model& model, const Realignment& plan, Worker& worker);
  /// Both take a task whose graph is the worker's row, and say whether the graph has moved.
  bool try_rivals(Index graph, Index row, const Model& model, MatchTask task, Random& random,
                  Worker& worker);
  bool try_own_target(Index graph, Index row, double leverage, double repulsion, MatchTask task,
                      Worker& worker);

  std::span<const GraphView> graphs_;
  std::vector<double> weights_;
  MatchOptions options_;
  Monitor& monitor_;
  Slots slots_;
  GraphShape shape_;
  std::vector<int> seatings_;
  std::vector<int> canonical_seatings_;
  std::vector<double> squared_distances_;
  double outlier_threshold_ = 0;
  std::vector<double> gains_;
  std::vector<Worker> workers_;
  std::vector<Matrix> block_sums_;
};

/// A graph drawn in proportion to its weight. The weights sum to 1.
[[nodiscard]] Index draw_graph(std::span<const double> weights, Random random);

/// Of two rows in the flat layout.
template <class First, class Second>
[[nodiscard]] double inner_product(const First& a, const Second& b, GraphShape shape,
                                   double node_weight) {
  return a.head(shape.edge_values()).dot(b.head(shape.edge_values())) +
         node_weight * a.tail(shape.node_values()).dot(b.tail(shape.node_values()));
}

/// The squared norm of rows in the flat layout.
template <class Rows>
[[nodiscard]] double squared_norm(const Eigen::MatrixBase<Rows>& rows, GraphShape shape,
                                  double node_weight) {
  return rows.leftCols(shape.edge_values()).squaredNorm() +
         node_weight * rows.rightCols(shape.node_values()).squaredNorm();
}

}  // namespace graphmetry
