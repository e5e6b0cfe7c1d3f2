#include <algorithm>
#include <cmath>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "graphmetry/population/geodesic_pca.hpp"
#include "match/clearly_below.hpp"
#include "match/flat_rows.hpp"
#include "population/newcomer.hpp"
#include "population/subspace_model.hpp"

namespace graphmetry {
namespace {

/// Starts lie along at most this many components.
constexpr Index kMostStartAxes = 4;
/// An alignment to the whole span replaces that to the first component only if it leaves less than
/// this part of the residual: it then shows where the graph lies, and does not just fit its noise.
constexpr double kDecisive = 0.1;

/// Finds the nearest point to one graph in the span of the first `rank` components.
class Projector {
 public:
  Projector(Newcomer& graph, Index rank, double node_weight)
      : graph_(graph),
        node_weight_(node_weight),
        scores_(1, rank),
        point_(1, graph.model().cols()) {}

  /// Of the graph as it is seated.
  /// @returns the squared residual.
  double project() {
    score_rows(graph_.aligned(), graph_.model(), graph_.shape(), node_weight_, point_, scores_);
    points_at(scores_, graph_.model(), point_);
    return Metric{graph_.shape(), node_weight_}.squared_distance(graph_.aligned(), point_);
  }

  [[nodiscard]] const Matrix& scores() const { return scores_; }

  /// Leaves the graph in the best alignment that brief searches find.
  double explore(std::span<const double> variances) {
    Permutation best;
    double least = std::numeric_limits<double>::infinity();
    const auto start_at = [&](Index axis, double score) {
      point_ = graph_.model().row(0) + score * graph_.model().row(1 + axis);
      const double reached = descend(Newcomer::Search::glance);
      if (!clearly_below(reached, least)) return;
      least = reached;
      best = graph_.seating();
    };
    start_at(0, 0);
    for (Index axis = 0; axis < std::min(scores_.cols(), kMostStartAxes); ++axis) {
      for (const double score : starts_along(axis, std::sqrt(variances[axis])))
        start_at(axis, score);
    }
    graph_.reseat(best);
    return least;
  }

  void settle() {
    project();
    descend(Newcomer::Search::thorough);
  }

 private:
  /// The usual range, and the two points that have the graph's norm: one of those is the graph
  /// itself if it lies on the component, however far out.
  [[nodiscard]] std::vector<double> starts_along(Index axis, double spread) const {
    const double squared = squared_norm(graph_.aligned(), graph_.shape(), node_weight_);
    const auto [low, high] =
        scores_at_norm(graph_.model(), axis, squared, graph_.shape(), node_weight_);
    std::vector<double> starts = {low, high};
    if (axis == 0) starts.insert(starts.end(), {-2 * spread, -spread, spread, 2 * spread});
    return starts;
  }

  /// Aligns to the present point, and then alternates until the residual stops falling.
  double descend(Newcomer::Search first) {
    graph_.align(point_, first);
    for (double residual = project();; residual = project()) {
      if (!clearly_below(graph_.align(point_, Newcomer::Search::polish), residual)) return residual;
    }
  }

  Newcomer& graph_;
  double node_weight_;
  Matrix scores_;
  Matrix point_;
};

void align(Newcomer& graph, Projector& whole, std::span<const double> variances,
           const GeodesicPcaOptions& options) {
  if (options.align_to == AlignTo::first && variances.size() > 1) {
    Projector first(graph, 1, options.match.node_weight);
    first.explore(variances);
    first.settle();
    const Permutation usual = graph.seating();
    const double residual = whole.project();
    if (whole.explore(variances) >= kDecisive * residual) return graph.reseat(usual);
  } else {
    whole.explore(variances);
  }
  whole.settle();
}

}  // namespace

Projection project(std::span<const GraphView> terms, std::span<const double> explained_variance,
                   const Population& graphs, const GeodesicPcaOptions& options,
                   const Progress& progress) {
  check_newcomers(terms, graphs, options.match);
  const Index count = std::ssize(explained_variance);
  require(count >= 1 && count + 1 == std::ssize(terms), "there are ", terms.size() - 1,
          " components but ", count, " variances");
  Monitor monitor(progress);
  Projection result{Matrix(graphs.size(), count), std::vector<double>(graphs.size())};
  for_each_newcomer(graphs.size(), options.match, monitor, [&](Index g, Newcomer& graph) {
    graph.seat(terms, graphs[g]);
    Projector whole(graph, count, options.match.node_weight);
    if (!graph.is_labelled()) align(graph, whole, explained_variance, options);
    result.distances[g] = std::sqrt(whole.project());
    result.scores.row(g) = whole.scores();
  });
  return result;
}

Projection project(const GeodesicPcaResult& model, const Population& graphs,
                   const GeodesicPcaOptions& options, const Progress& progress) {
  std::vector<GraphView> terms = {model.mean};
  terms.append_range(model.components);
  return project(terms, model.explained_variance, graphs, options, progress);
}

}  // namespace graphmetry
