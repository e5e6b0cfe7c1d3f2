#include "population/newcomer.hpp"

#include <array>
#include <optional>
#include <utility>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"
#include "graphmetry/match/canonical_order.hpp"
#include "match/checks.hpp"
#include "population/aligned_sample.hpp"

namespace graphmetry {
namespace {

/// The part of a whole match that a brief search gets.
constexpr double kBriefShare = 0.04;

}  // namespace

void Newcomer::seat(std::span<const GraphView> model, const GraphView& graph) {
  const std::array pair = {model[0], graph};
  LabelledSeating both;
  if (is_labelled()) {
    both = seat_by_label(pair, 0);
  } else {
    both.slots = shared_slots(pair, 0);
    both.seatings = {
        graphmetry::seat(model[0], identity_permutation(model[0].shape.nodes), both.slots),
        graphmetry::seat(graph, canonical_order(graph, monitor_), both.slots)};
  }
  const Permutation order = inverse(both.seatings[0]);
  roles_ = both.slots.roles.empty() ? Permutation() : compose(both.slots.roles, order);
  graph_ = graph;
  shape_ = {both.slots.size, graph.shape.edge_dim, graph.shape.node_dim};
  random_ = Random(options_.random_state);
  // One of many targets differs from graph to graph; a whole model is padded once.
  if (model.size() == 1 || padded_ != model.data() || model_.cols() != shape_.values()) {
    padded_ = model.data();
    model_.resize(std::ssize(model), shape_.values());
    for (Index row = 0; row < model_.rows(); ++row) {
      permute_into(model[row], identity_permutation(shape_.nodes), model_.row(row).data());
    }
  }
  reseat(compose(both.seatings[1], order));
}

void Newcomer::reseat(Permutation seating) {
  seating_ = std::move(seating);
  number_null_nodes(seating_, graph_.shape.nodes);
  aligned_.resize(1, shape_.values());
  permute_into(graph_, seating_, aligned_.data());
}

double Newcomer::align(const ConstMatrixRef& target, Search search) {
  if (is_labelled()) return squared_norm(aligned_ - target, shape_, options_.node_weight);
  const Alignment brief = run(target, kBriefShare, search == Search::polish);
  const bool settled = brief.locked && options_.matcher != MatcherKind::exact;
  return (search != Search::thorough || settled ? brief : run(target, 1, false)).squared_distance;
}

double Newcomer::lay_over(std::span<const GraphView> targets, std::span<const GraphView> graphs,
                          Index g) {
  seat(targets.subspan(g % std::ssize(targets), 1), graphs[g]);
  return align(model_, Search::thorough);
}

Alignment Newcomer::run(const ConstMatrixRef& target, double share, bool warm) {
  Alignment found = matcher_->align({.target = GraphView::of_flat(shape_, target.data()),
                                     .graph = GraphView::of_flat(shape_, aligned_.data()),
                                     .roles = roles_,
                                     .warm = warm,
                                     .share = share,
                                     .tentative = share < 1,
                                     .seed = random_.next()},
                                    monitor_);
  if (!is_identity(found.permutation)) reseat(compose(seating_, found.permutation));
  return found;
}

void check_newcomers(std::span<const GraphView> model, std::span<const GraphView> graphs,
                     const MatchOptions& options) {
  validate(options);
  require(!model.empty(), "the model has no graphs");
  for (const GraphView& part : model) {
    require(part.shape == model[0].shape, "the graphs of the model differ in shape");
  }
  check_sets(model, "the model's graph", graphs, "graph");
}

void check_targets(std::span<const GraphView> targets, std::span<const GraphView> graphs,
                   const MatchOptions& options) {
  require(targets.size() == 1 || targets.size() == graphs.size(), "the covariates have ",
          targets.size(), " rows, but there are ", graphs.size(), " graphs");
  check_newcomers(targets, graphs, options);
}

void for_each_newcomer(Index count, const MatchOptions& options, Monitor& monitor,
                       const std::function<void(Index, Newcomer&)>& body) {
  std::vector<std::optional<Newcomer>> newcomers(num_threads());
  monitor.begin("matching", count);
  parallel_for(count, static_cast<int>(newcomers.size()), monitor, [&](Index g, int worker) {
    if (!newcomers[worker]) newcomers[worker].emplace(options, monitor);
    body(g, *newcomers[worker]);
    monitor.advance();
  });
}

}  // namespace graphmetry
