#include "graphmetry/match/pairwise_distances.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "graphmetry/core/threads.hpp"
#include "match/checks.hpp"
#include "match/pair_matcher.hpp"

namespace graphmetry {
namespace {

/// The graphs of both sets in one list, and which pairs of them are wanted.
struct Pairs {
  std::vector<GraphView> graphs;
  Index rows = 0;
  Index first_column = 0;  ///< 0 for one set, of which only the pairs above the diagonal count.

  [[nodiscard]] Index columns() const { return std::ssize(graphs) - first_column; }
  [[nodiscard]] bool one_set() const { return first_column == 0; }
};

/// Fills the matrix tile by tile with `distance(row graph, column graph, worker)`.
template <class Distance>
Matrix fill(const Pairs& pairs, Index tile, int workers, Monitor& monitor,
            const Distance& distance) {
  Matrix result = Matrix::Zero(pairs.rows, pairs.columns());
  const Index across = (pairs.columns() + tile - 1) / tile;
  const Index down = (pairs.rows + tile - 1) / tile;
  monitor.begin("distances", pairs.one_set() ? pairs.rows * (pairs.rows - 1) / 2 : result.size());
  parallel_for(across * down, workers, monitor, [&](Index item, int worker) {
    const Index top = item / across * tile;
    const Index left = item % across * tile;
    const Index right = std::min(pairs.columns(), left + tile);
    for (Index i = top; i < std::min(pairs.rows, top + tile); ++i) {
      const Index first = pairs.one_set() ? std::max(left, i + 1) : left;
      for (Index j = first; j < right; ++j) {
        result(i, j) = distance(i, pairs.first_column + j, worker);
        if (pairs.one_set()) result(j, i) = result(i, j);
      }
      if (first < right) monitor.advance(right - first);
    }
  });
  return result;
}

Matrix labelled_distances(const Pairs& pairs, const MatchOptions& options, Monitor& monitor) {
  const LabelledSeating labelled = seat_by_label(pairs.graphs, options.pad_to);
  GraphShape shape = pairs.graphs[0].shape;
  shape.nodes = labelled.slots.size;
  Matrix laid(std::ssize(pairs.graphs), shape.values());
  parallel_for(laid.rows(), monitor, [&](Index g) {
    permute_into(pairs.graphs[g], labelled.seatings[g], laid.data() + g * laid.cols());
    laid.row(g).tail(shape.node_values()) *= std::sqrt(options.node_weight);
  });
  const Index tile = std::clamp<Index>(16'384 / (1 + shape.values()), 4, 64);
  return fill(pairs, tile, num_threads(), monitor,
              [&](Index i, Index j, int /*worker*/) { return (laid.row(i) - laid.row(j)).norm(); });
}

bool has_negative_value(const GraphView& graph) {
  const auto negative = [](double value) { return value < 0; };
  return std::any_of(graph.edges, graph.edges + graph.shape.edge_values(), negative) ||
         std::any_of(graph.node_attributes, graph.node_attributes + graph.shape.node_values(),
                     negative);
}

/// The part of the shared slots that can matter to one pair: never more for a role than both graphs
/// have nodes in it.
Slots slots_within(const Slots& shared, const GraphView& a, const GraphView& b) {
  if (shared.roles.empty()) return {std::min(shared.size, a.shape.nodes + b.shape.nodes), {}, {}};
  std::vector<int> both(a.roles.begin(), a.roles.end());
  both.insert(both.end(), b.roles.begin(), b.roles.end());
  std::ranges::sort(both);
  Slots slots;
  std::ranges::set_intersection(both, shared.roles, std::back_inserter(slots.roles));
  slots.size = static_cast<int>(slots.roles.size());
  return slots;
}

Matrix matched_distances(const Pairs& pairs, const MatchOptions& options, Monitor& monitor) {
  const Slots shared = shared_slots(pairs.graphs, options.pad_to);
  // Without negative values, two nodes never do better against padding than against each other.
  const bool padding_matters = std::ranges::any_of(pairs.graphs, has_negative_value);
  const std::vector<OrderedGraph> ordered = order_all(pairs.graphs, options, monitor);
  std::vector<std::optional<PairMatcher>> matchers(num_threads());
  const Index tile = pairs.graphs.size() > 200 ? 4 : 1;
  return fill(
      pairs, tile, static_cast<int>(matchers.size()), monitor, [&](Index i, Index j, int worker) {
        if (!matchers[worker]) matchers[worker].emplace(options, monitor);
        const std::array views = {pairs.graphs[i], pairs.graphs[j]};
        const Slots slots =
            padding_matters ? slots_within(shared, views[0], views[1]) : shared_slots(views, 0);
        return matchers[worker]->match(ordered[i], ordered[j], slots).distance;
      });
}

Matrix distances(const Pairs& pairs, const MatchOptions& options, const Progress& progress) {
  validate(options);
  if (pairs.rows == 0) return Matrix::Zero(0, pairs.columns());
  Monitor monitor(progress);
  return options.matcher == MatcherKind::identity ? labelled_distances(pairs, options, monitor)
                                                  : matched_distances(pairs, options, monitor);
}

}  // namespace

Matrix pairwise_distances(std::span<const GraphView> graphs, const MatchOptions& options,
                          const Progress& progress) {
  check_sets(graphs, "graph", {}, "");
  return distances({{graphs.begin(), graphs.end()}, std::ssize(graphs), 0}, options, progress);
}

Matrix pairwise_distances(std::span<const GraphView> rows, std::span<const GraphView> columns,
                          const MatchOptions& options, const Progress& progress) {
  check_sets(rows, "row graph", columns, "column graph");
  Pairs pairs{{rows.begin(), rows.end()}, std::ssize(rows), std::ssize(rows)};
  pairs.graphs.insert(pairs.graphs.end(), columns.begin(), columns.end());
  return distances(pairs, options, progress);
}

}  // namespace graphmetry
