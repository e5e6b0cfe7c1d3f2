#pragma once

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
  bool thorough =
      false;  ///< Follow with a whole match, unless the search locks the graph in place.
  /// The squared distance above which a graph is an outlier, if the sample cannot tell by itself.
  std::optional<double> outlier_threshold = {};
};

/// Graphs with their current seatings, and the one pass over them that a round takes: a map over
/// the graphs against a frozen model, and then a sum. The graphs are in this process or in shards.
class AlignedSample {
 public:
  /// All seatings at one time, wherever they are kept.
  using Snapshot = std::shared_ptr<const void>;

  AlignedSample(const AlignedSample&) = delete;
  AlignedSample& operator=(const AlignedSample&) = delete;
  virtual ~AlignedSample() = default;

  /// A pass and a refit. With a null `plan` the seatings stay as they are.
  /// @returns the model's objective after both.
  double round(Model& model, const Realignment* plan = nullptr);

  /// A pass without a refit.
  /// @returns the model's loss.
  double measure(const Model& model, const Realignment* plan = nullptr) {
    return pass(model, plan, nullptr);
  }

  /// Leaves the model's sums in `sums`, unless that is null.
  /// @returns the loss against the frozen model.
  virtual double pass(const Model& model, const Realignment* plan, Matrix* sums) = 0;

  /// Reorders the slots of some graphs by a permutation that keeps their roles.
  virtual void reseat(std::span<const Index> graphs, std::span<const int> p) = 0;

  /// Seats every graph in its canonical order, or in the order given.
  void seat_canonically();
  virtual void seat_as_given() = 0;

  [[nodiscard]] virtual Snapshot snapshot() const = 0;
  /// Of some graphs, or of all if none are named.
  virtual void restore(const Snapshot& snapshot, std::span<const Index> graphs) = 0;

  /// One graph as it is seated, as a row.
  [[nodiscard]] Matrix aligned(Index graph) const;
  virtual void write_aligned(Index graph, double* row) const = 0;

  /// The seatings of the first `count` graphs, with their slots in the given order.
  [[nodiscard]] virtual std::vector<Permutation> permutations(std::span<const int> order,
                                                              Index count) const = 0;

  /// From the last pass: each graph's squared distance to its fitted value.
  [[nodiscard]] virtual std::span<const double> squared_distances() const = 0;
  /// From the last pass that realigned: what each graph's move would take off the objective if it
  /// were the only one, and 0 for a graph that stayed.
  [[nodiscard]] virtual std::span<const double> gains() const = 0;
  [[nodiscard]] virtual double total_gain() const = 0;

  /// Whether a look at one graph is cheap, and safe on any thread.
  [[nodiscard]] virtual bool is_local() const = 0;

  [[nodiscard]] Index size() const { return std::ssize(weights_); }
  [[nodiscard]] GraphShape shape() const { return shape_; }
  [[nodiscard]] const MatchOptions& options() const { return options_; }
  [[nodiscard]] bool is_labelled() const { return options_.matcher == MatcherKind::identity; }
  [[nodiscard]] Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const Slots& slots() const { return slots_; }
  [[nodiscard]] std::span<const double> weights() const { return weights_; }

 protected:
  /// The weights of a whole population sum to 1.
  AlignedSample(std::vector<double> weights, const MatchOptions& options, Monitor& monitor)
      : weights_(std::move(weights)), options_(options), monitor_(monitor) {}

  virtual void order_canonically() = 0;

  /// How many graphs count as outliers: the worst 2%, or the one worst.
  [[nodiscard]] Index outliers() const;

  std::vector<double> weights_;
  MatchOptions options_;
  Monitor& monitor_;
  Slots slots_;
  GraphShape shape_;

 private:
  Snapshot canonical_;
  Matrix sums_;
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
