#include "population/cluster_model.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/renumber.hpp"
#include "graphmetry/core/threads.hpp"
#include "match/clearly_below.hpp"
#include "match/flat_rows.hpp"
#include "population/messages.hpp"

namespace graphmetry {
namespace {

/// Beyond a few, the rivals of a round of the search are a random part of the centres.
constexpr int kAlwaysTried = 3;
constexpr int kRoundsBeforeSplitting = 2;
constexpr int kRoundsBeforeMerging = 3;
constexpr int kSearchRounds = 30;
constexpr int kMostRounds = 1000;
/// Centres are few, and a whole cluster depends on their match.
constexpr double kCenterShare = 0.1;

/// Where noise makes all distances alike, seeds are as good as drawn at random and miss some
/// clusters. So there are spare ones, and each cluster is split before they are merged again.
constexpr int kSpareSeeds = 2;

}  // namespace

ClusterModel::ClusterModel(const AlignedSample& sample, int clusters, std::span<const int> classes)
    : weights_(sample.weights().data(), sample.size()),
      shape_(sample.shape()),
      node_weight_(sample.options().node_weight),
      clusters_(clusters),
      fixed_(!classes.empty()),
      members_(classes.begin(), classes.end()) {
  members_.resize(sample.size());
  chosen_ = members_;
}

ClusterModel::ClusterModel(const AlignedSample& shard, const Message& part)
    : ClusterModel(shard, 0, whole_numbers<int>(part.at(3))) {
  fixed_ = part[0](0, 1) != 0;
  stage_ = static_cast<Stage>(part[0](0, 2));
  terms_ = part[1];
  masses_ = part[2].reshaped();
  if (fixed_) chosen_ = whole_numbers<int>(part.at(4));
}

Message ClusterModel::part(Index first, Index count) const {
  return {numbers(ModelKind::clusters, fixed_, stage_), terms_, masses_,
          column_of(std::span(members_).subspan(first, count)),
          column_of(std::span(chosen_).subspan(first, fixed_ ? count : 0))};
}

Matrix ClusterModel::notes() const { return column_of(chosen_); }

void ClusterModel::take_notes(Index first, const Matrix& notes) const {
  std::ranges::copy(whole_numbers<int>(notes), chosen_.begin() + first);
}

double ClusterModel::handicap(Index graph, int cluster) const {
  if (stage_ != Stage::searching || masses_[cluster] == 0) return 1;
  const double share = weights_[graph] / masses_[cluster];
  if (cluster != members_[graph]) return 1 / (1 + share);
  return share < 1 - 1e-6 ? 1 / (1 - share) : 0;
}

void ClusterModel::choose_nearest(Index first, const ConstMatrixRef& aligned) const {
  const Metric metric{shape_, node_weight_};
  // While seeding, only the newest centre can change anything.
  const auto tried = static_cast<int>(stage_ == Stage::seeding ? sum_rows() - 1 : 0);
  Matrix squared(aligned.rows(), sum_rows());
  metric.squared_distances(aligned, terms_.bottomRows(sum_rows() - tried),
                           squared.rightCols(sum_rows() - tried));
  for (Index row = 0; row < aligned.rows(); ++row) {
    const Index graph = first + row;
    int best = members_[graph];
    if (best < tried)
      squared(row, best) = metric.squared_distance(aligned.row(row), terms_.row(best));
    double least = handicap(graph, best) * squared(row, best);
    for (int c = tried; c < sum_rows(); ++c) {
      if (const double other = handicap(graph, c) * squared(row, c); clearly_below(other, least)) {
        least = other;
        best = c;
      }
    }
    chosen_[graph] = best;
  }
}

void ClusterModel::predict(Index first, const ConstMatrixRef& aligned, MatrixRef fitted) const {
  if (!fixed_) choose_nearest(first, aligned);
  for (Index row = 0; row < aligned.rows(); ++row)
    std::copy_n(terms_.row(chosen_[first + row]).data(), fitted.cols(), fitted.row(row).data());
}

double ClusterModel::leverage(Index graph) const {
  const bool member = stage_ != Stage::seeding && chosen_[graph] == members_[graph];
  return member && weights_[graph] > 0 ? weights_[graph] / masses_[members_[graph]] : 0;
}

void ClusterModel::accumulate(Index first, const ConstMatrixRef& residuals, MatrixRef sums) const {
  for (Index row = 0; row < residuals.rows(); ++row) {
    add_combinations(Matrix::Map(weights_.data() + first + row, 1, 1), residuals.row(row),
                     sums.row(chosen_[first + row]));
  }
}

double ClusterModel::refit(const Matrix& sums, double /*stretch*/) {
  moves_ = 0;
  masses_.setZero(sum_rows());
  for (Index g = 0; g < weights_.size(); ++g) {
    moves_ += std::exchange(members_[g], chosen_[g]) != chosen_[g] ? 1 : 0;
    masses_[members_[g]] += weights_[g];
  }
  double gain = 0;
  for (Index c = 0; c < sum_rows(); ++c) {
    if (masses_[c] == 0) continue;
    terms_.row(c) += sums.row(c) / masses_[c];
    gain += squared_norm(sums.row(c), shape_, node_weight_) / masses_[c];
  }
  return gain;
}

Matrix ClusterModel::rivals(Index graph, Random& random) const {
  if (fixed_) return {};
  if (stage_ == Stage::seeding) return terms_.bottomRows(1);
  Permutation others = identity_permutation(static_cast<int>(sum_rows()));
  others.erase(others.begin() + chosen_[graph]);
  if (stage_ == Stage::searching && others.size() > kAlwaysTried) {
    random.shuffle(others);
    others.resize(kAlwaysTried + (others.size() - kAlwaysTried) / 4);
  }
  return terms_(others, Eigen::indexing::all);
}

double ClusterModel::start(AlignedSample& sample, const Start& start) {
  stage_ = Stage::seeding;
  fixed_ ? seed_classes(sample, start) : seed_clusters(sample, start);
  // There is nothing to search for, and the first round of refinement finds the means.
  if (fixed_ && sample.is_labelled()) return 0;
  const double seeded = sample.round(*this);
  stage_ = Stage::searching;
  if (fixed_ || clusters_ == 1) return seeded;
  for (int round = 0; round < kRoundsBeforeSplitting + kRoundsBeforeMerging; ++round) {
    if (round == kRoundsBeforeSplitting) split_all(sample);
    const Realignment plan{.random = start.random.stream(-2, round),
                           .share = start.share,
                           .tentative = true,
                           .rival_share = start.share};
    sample.round(*this, start.share > 0 ? &plan : nullptr);
  }
  merge_down(sample, start);
  return iterate(sample, kSearchRounds);
}

void ClusterModel::seed_classes(AlignedSample& sample, const Start& start) {
  // The member that is first at the end of an exponential wait is drawn by its weight.
  Random random = start.random;
  Vector waits = Vector::Constant(clusters_, std::numeric_limits<double>::infinity());
  terms_.resize(clusters_, shape_.values());
  for (Index g = 0; g < sample.size(); ++g) {
    const double wait = random.exponential() / weights_[g];
    if (wait >= waits[members_[g]]) continue;
    waits[members_[g]] = wait;
    sample.write_aligned(g, terms_.row(members_[g]).data());
  }
  const Realignment plan{
      .random = start.random, .share = start.share, .warm = false, .tentative = true};
  if (start.share > 0) sample.measure(*this, &plan);
}

/// As in k-means++, a graph is drawn in proportion to its squared distance from the seeds so far.
void ClusterModel::seed_clusters(AlignedSample& sample, const Start& start) {
  std::ranges::fill(members_, 0);
  terms_.resize(0, shape_.values());
  Vector chances = weights_;
  for (int seed = 0; seed < clusters_ + (clusters_ > 1 ? kSpareSeeds : 0); ++seed) {
    const bool exhausted = !(chances.sum() > 0);
    if (exhausted && seed >= clusters_) return;
    chances = exhausted ? Vector(weights_) : Vector(chances / chances.sum());
    const Index drawn = draw_graph({chances.data(), members_.size()}, start.random.stream(seed));
    terms_.conservativeResize(seed + 1, Eigen::NoChange);
    sample.write_aligned(drawn, terms_.row(seed).data());
    const Realignment plan{.random = start.random.stream(seed),
                           .tentative = true,
                           .own_target = false,
                           .rival_share = start.share};
    sample.measure(*this, start.share > 0 ? &plan : nullptr);
    members_ = chosen_;
    chances = weights_.cwiseProduct(
        Eigen::Map<const Vector>(sample.squared_distances().data(), sample.size()));
  }
}

/// The member that fits each cluster worst starts a new one.
void ClusterModel::split_all(const AlignedSample& sample) {
  const std::span<const double> squared = sample.squared_distances();
  std::vector<Index> worst(sum_rows(), -1);
  for (Index g = 0; g < sample.size(); ++g) {
    Index& own = worst[members_[g]];
    const bool is_part =
        weights_[g] * squared[g] > 0 && clearly_below(weights_[g], masses_[members_[g]]);
    if (is_part && (own < 0 || clearly_below(squared[own], squared[g]))) own = g;
  }
  std::erase(worst, -1);
  auto cluster = static_cast<int>(sum_rows());
  terms_.conservativeResize(cluster + std::ssize(worst), Eigen::NoChange);
  masses_.conservativeResize(sum_rows());
  for (const Index g : worst) {
    sample.write_aligned(g, terms_.row(cluster).data());
    masses_[cluster] = weights_[g];
    members_[g] = cluster++;
  }
}

/// Rounds with fixed seatings, until no graph changes its cluster.
double ClusterModel::iterate(AlignedSample& sample, int most_rounds) {
  double objective = sample.round(*this);
  for (int round = 1; round < most_rounds && moves_ > 0; ++round) objective = sample.round(*this);
  return objective;
}

/// Joins the two clusters that add least to the loss (Ward's rule), until there are few enough.
void ClusterModel::merge_down(AlignedSample& sample, const Start& start) {
  const auto count = static_cast<int>(sum_rows());
  std::vector<Alignment> pairs(Index{count} * count);
  const auto pair = [&](int a, int b) -> Alignment& {
    return pairs[std::min(a, b) * count + std::max(a, b)];
  };
  const auto compare = [&](int a, int b) {
    pair(a, b) =
        match_centers(sample, std::min(a, b), std::max(a, b), start.share > 0 ? kCenterShare : 0);
  };
  parallel_for(std::ssize(pairs), sample.monitor(), [&](Index at) {
    if (at / count < at % count)
      compare(static_cast<int>(at / count), static_cast<int>(at % count));
  });
  Permutation alive = identity_permutation(count);
  while (std::ssize(alive) > clusters_) {
    double least = std::numeric_limits<double>::infinity();
    int kept = 0;
    int joined = 0;
    for (const int a : alive) {
      for (const int b : alive) {
        if (a >= b) continue;
        const double cost = pair(a, b).squared_distance / (1 / masses_[a] + 1 / masses_[b]);
        if (clearly_below(cost, least)) std::tie(least, kept, joined) = std::tuple(cost, a, b);
      }
    }
    turn_cluster(sample, joined, pair(kept, joined).permutation);
    if (masses_[joined] > 0) {
      masses_[kept] += masses_[joined];
      terms_.row(kept) += masses_[joined] / masses_[kept] * (terms_.row(joined) - terms_.row(kept));
    }
    std::ranges::replace(members_, joined, kept);
    std::erase(alive, joined);
    parallel_for(std::ssize(alive), sample.monitor(), [&](Index other) {
      if (alive[other] != kept) compare(alive[other], kept);
    });
  }
  keep_clusters(alive);
}

Alignment ClusterModel::match_centers(AlignedSample& sample, int target, int moving,
                                      double share) const {
  MatchOptions options = sample.options();
  if (share == 0) options.matcher = MatcherKind::identity;
  return make_matcher(options)->align(
      {.target = GraphView::of_flat(shape_, terms_.row(target).data()),
       .graph = GraphView::of_flat(shape_, terms_.row(moving).data()),
       .roles = sample.slots().roles,
       .share = share,
       .tentative = true,
       .seed = options.random_state},
      sample.monitor());
}

/// Reorders the slots of a centre together with its members.
void ClusterModel::turn_cluster(AlignedSample& sample, int cluster, const Permutation& p) {
  if (is_identity(p)) return;
  const Matrix centre = terms_.row(cluster);
  permute_into(GraphView::of_flat(shape_, centre.data()), p, terms_.row(cluster).data());
  std::vector<Index> members;
  for (Index g = 0; g < sample.size(); ++g) {
    if (members_[g] == cluster) members.push_back(g);
  }
  sample.reseat(members, p);
}

void ClusterModel::keep_clusters(std::span<const int> order) {
  Permutation number(sum_rows());
  for (int c = 0; c < std::ssize(order); ++c) number[order[c]] = c;
  chosen_ = members_ = compose(number, members_);
  terms_ = terms_(order, Eigen::indexing::all).eval();
  masses_ = masses_(order).eval();
}

void ClusterModel::settle_on(const Matrix& terms) {
  terms_ = terms;
  stage_ = Stage::settling;
}

/// An empty cluster gets the graph that adds most to the loss.
void ClusterModel::fill_empty_clusters(AlignedSample& sample) {
  for (int attempt = 0; attempt < clusters_; ++attempt) {
    iterate(sample, kMostRounds);
    Index empty = 0;
    if (masses_.minCoeff(&empty) > 0 || sample.measure(*this) == 0) return;
    Index worst = 0;
    weights_
        .cwiseProduct(Eigen::Map<const Vector>(sample.squared_distances().data(), sample.size()))
        .maxCoeff(&worst);
    sample.write_aligned(worst, terms_.row(empty).data());
  }
}

void ClusterModel::finish(AlignedSample& sample) {
  if (!fixed_) {
    fill_empty_clusters(sample);
    std::vector<int> labels = members_;
    Permutation order = number_by_first_member(labels);
    for (int cluster = 0; cluster < clusters_; ++cluster) {
      if (!std::ranges::contains(order, cluster)) order.push_back(cluster);
    }
    keep_clusters(order);
  }
  if (sample.is_labelled()) return;
  for (int cluster = 0; cluster < clusters_; ++cluster) {
    if (cluster == members_[0]) continue;
    turn_cluster(sample, cluster,
                 match_centers(sample, members_[0], cluster, kCenterShare).permutation);
  }
  fixed_ = true;
}

}  // namespace graphmetry
