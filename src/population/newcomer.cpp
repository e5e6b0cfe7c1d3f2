#include "population/newcomer.hpp"

#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"
#include "graphmetry/match/canonical_order.hpp"
#include "match/checks.hpp"
#include "match/flat_rows.hpp"
#include "match/pair_matcher.hpp"
#include "population/aligned_sample.hpp"

namespace graphmetry {
namespace {

/// The part of a whole match that a brief search gets.
constexpr double kBriefShare = 0.04;

}  // namespace

void Newcomer::seat(std::span<const GraphView> model, const GraphView& graph) {
  graph_ = graph;
  random_ = Random(options_.random_state);
  if (is_labelled() && are_in_place(std::array{model[0], graph}, 0)) {
    shape_ = graph.shape;
    seating_.resize(shape_.nodes);
    std::ranges::iota(seating_, 0);
    aligned_ = as_row(graph_, seating_, aligned_copy_);
  } else {
    seat_in_slots(model[0]);
  }
  if (std::ssize(unmoved_) != shape_.nodes) unmoved_ = identity_permutation(shape_.nodes);
  model_rows_ = std::ssize(model);
  // One of many targets differs from graph to graph; a whole model is padded once.
  if (model_rows_ == 1) {
    padded_ = nullptr;
    model_ = as_row(model[0], unmoved_, model_copy_);
  } else if (padded_ != model.data() || model_copy_.cols() != shape_.values()) {
    padded_ = model.data();
    model_copy_.resize(model_rows_, shape_.values());
    for (Index row = 0; row < model_rows_; ++row)
      permute_into(model[row], unmoved_, model_copy_.row(row).data());
    model_ = model_copy_.data();
  }
}

void Newcomer::seat_in_slots(const GraphView& frame) {
  const std::array pair = {frame, graph_};
  LabelledSeating both;
  if (is_labelled()) {
    both = seat_by_label(pair, 0);
  } else {
    both.slots = shared_slots(pair, 0);
    both.seatings = {graphmetry::seat(frame, identity_permutation(frame.shape.nodes), both.slots),
                     graphmetry::seat(graph_, canonical_order(graph_, monitor_), both.slots)};
  }
  const Permutation order = inverse(both.seatings[0]);
  roles_ = both.slots.roles.empty() ? Permutation() : compose(both.slots.roles, order);
  shape_ = {both.slots.size, graph_.shape.edge_dim, graph_.shape.node_dim};
  reseat(compose(both.seatings[1], order));
}

const double* Newcomer::as_row(const GraphView& graph, std::span<const int> p, Matrix& copy) const {
  if (graph.shape == shape_ && shape_.node_dim == 0 && is_identity(p)) return graph.edges;
  copy.resize(1, shape_.values());
  permute_into(graph, p, copy.data());
  return copy.data();
}

void Newcomer::reseat(Permutation seating) {
  seating_ = std::move(seating);
  number_null_nodes(seating_, graph_.shape.nodes);
  aligned_ = as_row(graph_, seating_, aligned_copy_);
}

double Newcomer::align(const ConstMatrixRef& target, Search search) {
  if (is_labelled())
    return Metric{shape_, options_.node_weight}.squared_distance(aligned(), target);
  const Alignment brief = run(target, kBriefShare, search == Search::polish);
  const bool settled = brief.locked && options_.matcher != MatcherKind::exact;
  return (search != Search::thorough || settled ? brief : run(target, 1, false)).squared_distance;
}

double Newcomer::lay_over(std::span<const GraphView> targets, std::span<const GraphView> graphs,
                          Index g) {
  seat(targets.subspan(g % std::ssize(targets), 1), graphs[g]);
  return align(model(), Search::thorough);
}

Alignment Newcomer::run(const ConstMatrixRef& target, double share, bool warm) {
  Alignment found = matcher_->align({.target = GraphView::of_flat(shape_, target.data()),
                                     .graph = GraphView::of_flat(shape_, aligned_),
                                     .roles = roles_,
                                     .warm = warm,
                                     .share = share,
                                     .tentative = share < 1,
                                     .seed = random_.next()},
                                    monitor_);
  if (!is_identity(found.permutation)) reseat(compose(seating_, found.permutation));
  return found;
}

void check_newcomers(std::span<const GraphView> model, const Population& graphs,
                     const MatchOptions& options) {
  validate(options);
  require(!model.empty(), "the model has no graphs");
  for (const GraphView& part : model) {
    require(part.shape == model[0].shape, "the graphs of the model differ in shape");
  }
  const double largest = check_set(model, "the model's graph");
  check_comparable(graphs.graphs(), "graph", model, "the model's graph");
  check_not_vanishing(std::max(largest, graphs.largest_magnitude()));
}

void check_targets(std::span<const GraphView> targets, const Population& graphs,
                   const MatchOptions& options) {
  require(targets.size() == 1 || std::ssize(targets) == graphs.size(), "the covariates have ",
          targets.size(), " rows, but there are ", graphs.size(), " graphs");
  check_newcomers(targets, graphs, options);
}

void for_each_newcomer(Index count, const MatchOptions& options, Monitor& monitor,
                       const std::function<void(Index, Newcomer&)>& body) {
  std::vector<std::optional<Newcomer>> newcomers(num_threads());
  for_each_graph(count, options, static_cast<int>(newcomers.size()), monitor,
                 [&](Index g, int worker) {
                   if (!newcomers[worker]) newcomers[worker].emplace(options, monitor);
                   body(g, *newcomers[worker]);
                 });
}

}  // namespace graphmetry
