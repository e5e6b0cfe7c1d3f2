#include "graphmetry/match/pairwise_distances.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/blocks.hpp"
#include "kernels/rows.hpp"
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

/// Fills the matrix by `distances(first row graph, first column graph, tile, worker)`. Of one set,
/// only the entries above the diagonal are needed.
template <class Distances>
Matrix fill(const Pairs& pairs, Index side, int workers, Monitor& monitor,
            const Distances& distances) {
  Matrix result = large_matrix(pairs.rows, pairs.columns());
  const Index across = count_blocks(pairs.columns(), side);
  monitor.begin("distances", pairs.one_set() ? pairs.rows * (pairs.rows - 1) / 2 : result.size());
  parallel_for(across * count_blocks(pairs.rows, side), workers, monitor,
               [&](Index item, int worker) {
                 const Index top = item / across * side;
                 const Index left = item % across * side;
                 if (pairs.one_set() && left < top) return;
                 MatrixRef tile = result.block(top, left, std::min(side, pairs.rows - top),
                                               std::min(side, pairs.columns() - left));
                 distances(top, pairs.first_column + left, tile, worker);
                 const bool diagonal = pairs.one_set() && left == top;
                 if (diagonal) {
                   tile.diagonal().setZero();
                   tile.triangularView<Eigen::StrictlyLower>() = tile.transpose();
                 } else if (pairs.one_set()) {
                   result.block(left, top, tile.cols(), tile.rows()) = tile.transpose();
                 }
                 monitor.advance(diagonal ? (tile.size() - tile.rows()) / 2 : tile.size());
               });
  return result;
}

/// Moves the edges above the diagonal to the front of an undirected graph's row, followed by its
/// loops and its node attributes.
void fold(GraphShape shape, const double* row, double* out) {
  const GraphView graph = GraphView::of_flat(shape, row);
  for (Index i = 0; i + 1 < shape.nodes; ++i)
    out = std::copy(graph.edge(i, i + 1), graph.edge(i + 1, 0), out);
  for (Index i = 0; i < shape.nodes; ++i) out = std::copy_n(graph.edge(i, i), shape.edge_dim, out);
  std::copy_n(graph.node_attributes, shape.node_values(), out);
}

Matrix labelled_distances(const Pairs& pairs, const MatchOptions& options, Monitor& monitor) {
  const LabelledSeating labelled = seat_by_label(pairs.graphs, options.pad_to);
  GraphShape shape = pairs.graphs[0].shape;
  shape.nodes = labelled.slots.size;
  const bool undirected = std::ranges::all_of(scan(pairs.graphs, true), &Scan::symmetric);
  const Index twice = undirected ? Index{shape.nodes} * (shape.nodes - 1) / 2 * shape.edge_dim : 0;
  const std::array parts = {std::pair(twice, 2.0), std::pair(shape.edge_values() - 2 * twice, 1.0),
                            std::pair(shape.node_values(), options.node_weight)};
  Matrix laid = large_matrix(std::ssize(pairs.graphs), shape.values() - twice);
  std::vector<Buffer<double>> whole(num_threads());
  parallel_for(laid.rows(), static_cast<int>(whole.size()), monitor, [&](Index g, int worker) {
    double* row = laid.data() + g * laid.cols();
    whole[worker].resize(undirected ? shape.values() : 0);
    permute_into(pairs.graphs[g], labelled.seatings[g], undirected ? whole[worker].data() : row);
    if (undirected) fold(shape, whole[worker].data(), row);
  });
  const Index side = laid.rows() > 200 ? 32 : 8;
  return fill(
      pairs, side, num_threads(), monitor, [&](Index i, Index j, MatrixRef tile, int /*worker*/) {
        tile.setZero();
        Index first = 0;
        for (const auto& [size, weight] : parts) {
          const double* values = laid.data() + first;
          kernels::add_squared_distances({values + i * laid.cols(), tile.rows(), laid.cols()},
                                         {values + j * laid.cols(), tile.cols(), laid.cols()}, size,
                                         weight, {tile.data(), tile.rows(), tile.outerStride()});
          first += size;
        }
        tile = tile.cwiseSqrt();
      });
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
  both.append_range(b.roles);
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
  const auto distance = [&](Index i, Index j, PairMatcher& matcher) {
    const std::array views = {pairs.graphs[i], pairs.graphs[j]};
    const Slots slots =
        padding_matters ? slots_within(shared, views[0], views[1]) : shared_slots(views, 0);
    return matcher.match(ordered[i], ordered[j], slots).distance;
  };
  return fill(pairs, pairs.graphs.size() > 200 ? 4 : 1, static_cast<int>(matchers.size()), monitor,
              [&](Index top, Index left, MatrixRef tile, int worker) {
                if (!matchers[worker]) matchers[worker].emplace(options, monitor);
                for (Index i = 0; i < tile.rows(); ++i) {
                  for (Index j = left == top ? i + 1 : 0; j < tile.cols(); ++j)
                    tile(i, j) = distance(top + i, left + j, *matchers[worker]);
                }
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
  pairs.graphs.append_range(columns);
  return distances(pairs, options, progress);
}

}  // namespace graphmetry
