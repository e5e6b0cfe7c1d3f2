#include "population/blind_alignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "population/aligned_sample.hpp"
#include "population/linear_model.hpp"
#include "population/newcomer.hpp"

namespace graphmetry {
namespace {

constexpr double kCheckShare = 0.025;
constexpr double kFewMoves = 0.02;
/// Fitting noise alone seldom brings two graphs closer than this part of their squared distance.
constexpr double kKinship = 0.5;
constexpr Index kGraphsPerCurve = 6;
constexpr Index kMostKnots = 10;

bool is_clear(AlignedSample& sample, const Model& model) {
  const AlignedSample::Snapshot seatings = sample.snapshot();
  const Realignment plan{.random = Random(sample.options().random_state),
                         .share = kCheckShare,
                         .tentative = true,
                         .repulsion = 1};
  sample.measure(model, &plan);
  sample.restore(seatings, {});
  const auto moves = std::ranges::count_if(sample.gains(), [](double gain) { return gain > 0; });
  return static_cast<double>(moves) <= kFewMoves * static_cast<double>(sample.size());
}

/// A subject's graphs may be far more like each other than like the mean. Each is then laid over
/// the one that fits the mean best, or the differences between them would drown in misalignment.
void align_within_blocks(AlignedSample& sample, const std::vector<std::vector<Index>>& blocks) {
  for_each_newcomer(
      std::ssize(blocks), sample.options(), sample.monitor(), [&](Index b, Newcomer& graph) {
        const Index anchor = *std::ranges::min_element(
            blocks[b], {}, [&](Index g) { return sample.squared_distances()[g]; });
        const Matrix target = sample.aligned(anchor);
        for (const Index g : blocks[b]) {
          if (g == anchor) continue;
          const Matrix own = sample.aligned(g);
          std::array views = {GraphView::of_flat(sample.shape(), target.data()),
                              GraphView::of_flat(sample.shape(), own.data())};
          views[0].roles = views[1].roles = sample.slots().roles;
          graph.seat(std::span(views).first(1), views[1]);
          const double before =
              squared_norm(own - target, sample.shape(), sample.options().node_weight);
          if (graph.align(target, Newcomer::Search::thorough) < kKinship * before)
            sample.reseat({&g, 1}, graph.seating());
        }
      });
}

}  // namespace

BlindAlignment align_blindly(AlignAndCompute& loop, const Contrasts& contrasts) {
  AlignedSample& sample = loop.sample();
  if (sample.is_labelled()) return {};
  loop.ignore_given_order();
  const double node_weight = sample.options().node_weight;
  BlindAlignment result{fit_mean(loop, node_weight).converged};
  if (contrasts.nuisance > 0) {
    const Covariates nuisance{contrasts.rows.topRows(contrasts.nuisance).transpose()};
    LinearModel model(regression_design(nuisance, loop.weights(), 0), loop.weights(), loop.shape(),
                      node_weight);
    result.converged = loop.fit(model).converged && result.converged;
    result.is_clear = is_clear(sample, model);
    sample.measure(model);
  }
  if (contrasts.blocks.size() > 1) align_within_blocks(sample, contrasts.blocks);
  return result;
}

Covariates with_curves(const Covariates& nuisance) {
  const Index graphs = nuisance.values.rows();
  const Index given = nuisance.values.cols();
  const Matrix centred = nuisance.values.rowwise() - nuisance.values.colwise().mean();
  std::vector<Vector> curves;
  Index room = graphs / kGraphsPerCurve;
  if (const Index pairs = given * (given - 1) / 2; 2 * pairs <= room) {
    room -= pairs;
    for (Index a = 0; a < given; ++a) {
      for (Index b = 0; b < a; ++b)
        curves.emplace_back(
            centred.col(a).stableNormalized().cwiseProduct(centred.col(b).stableNormalized()));
    }
  }
  std::vector<std::vector<double>> sorted(given);
  Index numeric = 0;
  for (Index j = 0; j < given; ++j) {
    sorted[j].assign_range(centred.col(j));
    std::ranges::sort(sorted[j]);
    sorted[j].erase(std::ranges::unique(sorted[j]).begin(), sorted[j].end());
    numeric += sorted[j].size() > 2 ? 1 : 0;
  }
  for (Index j = 0; j < given; ++j) {
    const Index values = std::ssize(sorted[j]);
    const Index knots = values > 2 ? std::min({kMostKnots, room / numeric, values - 2}) : 0;
    for (Index knot = 1; knot <= knots; ++knot) {
      // Halfway between even in rank and even in value, so that the tails get knots too.
      const double even = std::lerp(sorted[j].front(), sorted[j].back(),
                                    static_cast<double>(knot) / static_cast<double>(knots + 1));
      const double place = std::midpoint(even, sorted[j][knot * (values - 1) / (knots + 1)]);
      curves.emplace_back((centred.col(j).array() - place).max(0));
    }
  }
  Covariates widened{Matrix(graphs, given + std::ssize(curves))};
  widened.values.leftCols(given) = nuisance.values;
  for (Index c = 0; c < std::ssize(curves); ++c) widened.values.col(given + c) = curves[c];
  return widened;
}

}  // namespace graphmetry
