#include "population/local_sample.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/blocks.hpp"
#include "graphmetry/match/canonical_order.hpp"
#include "match/clearly_below.hpp"
#include "match/flat_rows.hpp"

namespace graphmetry {

LocalSample::LocalSample(std::span<const GraphView> graphs, std::vector<double> weights,
                         const MatchOptions& options, Monitor& monitor)
    : AlignedSample(std::move(weights), options, monitor), graphs_(graphs) {
  LabelledSeating seated = is_labelled()
                               ? seat_by_label(graphs, options.pad_to)
                               : LabelledSeating{shared_slots(graphs, options.pad_to), {}};
  slots_ = std::move(seated.slots);
  shape_ = {slots_.size, graphs[0].shape.edge_dim, graphs[0].shape.node_dim};
  begin(seated.seatings);
  is_one_array_ = is_labelled() && shape_.node_dim == 0;
  for (Index g = 0; g < size() && is_one_array_; ++g) {
    is_one_array_ = graphs[g].shape == shape_ && is_identity(seating(g)) &&
                    (g == 0 || graphs[g].edges == graphs[g - 1].edges + shape_.values());
  }
}

LocalSample::LocalSample(std::span<const GraphView> graphs, std::vector<double> weights,
                         const MatchOptions& options, Monitor& monitor, const GraphView& frame,
                         Index first, State state)
    : AlignedSample(std::move(weights), options, monitor),
      graphs_(graphs),
      first_(first),
      state_(std::move(state)) {
  slots_ = slots_of(frame);
  shape_ = frame.shape;
  if (!state_.gains.empty()) return;
  if (!is_labelled()) {
    begin({});
    return;
  }
  std::vector<GraphView> all{frame};
  all.append_range(graphs);
  const std::vector<Permutation> seatings = seat_by_label(all, 0).seatings;
  begin(std::span(seatings).subspan(1));
}

void LocalSample::begin(std::span<const Permutation> seatings) {
  state_ = {std::vector<int>(size() * slots_.size), std::vector<double>(size()),
            std::vector<double>(size())};
  for (Index g = 0; g < std::ssize(seatings); ++g)
    std::ranges::copy(seatings[g], seating(g).begin());
}

void LocalSample::order_canonically() {
  monitor_.begin("ordering nodes", size());
  parallel_for(size(), monitor_, [&](Index g) {
    std::ranges::copy(seat(graphs_[g], canonical_order(graphs_[g], monitor_), slots_),
                      seating(g).begin());
    monitor_.advance();
  });
}

void LocalSample::seat_as_given() {
  for (Index g = 0; g < size(); ++g) {
    std::ranges::copy(seat(graphs_[g], identity_permutation(graphs_[g].shape.nodes), slots_),
                      seating(g).begin());
  }
}

void LocalSample::reseat(std::span<const Index> graphs, std::span<const int> p) {
  for (const Index g : graphs) reseat_one(g, p);
}

void LocalSample::reseat_one(Index graph, std::span<const int> p) {
  std::ranges::copy(compose(seating(graph), p), seating(graph).begin());
}

AlignedSample::Snapshot LocalSample::snapshot_of(std::vector<int> seatings) {
  return std::make_shared<const std::vector<int>>(std::move(seatings));
}

AlignedSample::Snapshot LocalSample::snapshot() const { return snapshot_of(state_.seatings); }

void LocalSample::restore(const Snapshot& snapshot, std::span<const Index> graphs) {
  const auto& kept = *static_cast<const std::vector<int>*>(snapshot.get());
  if (graphs.empty()) state_.seatings = kept;
  for (const Index g : graphs)
    std::copy_n(kept.begin() + g * slots_.size, slots_.size, seating(g).begin());
}

void LocalSample::write_aligned(Index graph, double* row) const {
  permute_into(graphs_[graph], seating(graph), row);
}

std::vector<Permutation> LocalSample::permutations(std::span<const int> order, Index count) const {
  std::vector<Permutation> all(count);
  for (Index g = 0; g < count; ++g) {
    all[g] = compose(seating(g), order);
    number_null_nodes(all[g], graphs_[g].shape.nodes);
  }
  return all;
}

double LocalSample::total_gain() const {
  return std::ranges::fold_left(state_.gains, 0.0, std::plus());
}

/// Blocks fix the order of the sums, so their size must not depend on the number of threads. Small
/// blocks balance the load of matching; large ones save on partial sums.
Index LocalSample::block_size(const Model& model) const {
  const Index most_blocks = is_labelled() ? 8 : 128;
  return std::max({count_blocks(size(), most_blocks), count_blocks(400, shape_.values()),
                   is_labelled() ? std::min(8 * model.sum_rows(), count_blocks(size(), 2))
                                 : std::min(model.sum_rows(), count_blocks(size(), 8))});
}

/// The squared distance that the outliers exceeded last time.
double LocalSample::outlier_threshold() const {
  std::vector<double> distances = state_.squared_distances;
  const auto rank = distances.begin() + outliers();
  std::ranges::nth_element(distances, rank, std::greater());
  return *rank;
}

double LocalSample::pass(const Model& model, const Realignment* plan, Matrix* sums) {
  if (plan != nullptr)
    outlier_threshold_ = plan->outlier_threshold ? *plan->outlier_threshold : outlier_threshold();
  const Index columns = shape_.values();
  const Index block = block_size(model);
  // A model sees as many graphs at once as stay in cache, or enough to pay for reading its sums.
  const Index batch =
      std::min(block, std::max({Index{1}, 2 * model.sum_rows() - 1, 2048 / columns}));
  block_sums_.resize(count_blocks(size(), block));
  parallel_for(std::ssize(block_sums_), static_cast<int>(workers_.size()), monitor_,
               [&](Index b, int thread) {
                 Worker& worker = workers_[thread];
                 worker.aligned.resize(batch, columns);
                 worker.fitted.resize(batch, columns);
                 block_sums_[b].setZero(sums != nullptr ? model.sum_rows() : 0, columns);
                 const Index end = std::min(size(), (b + 1) * block);
                 for (Index first = b * block; first < end; first += batch) {
                   pass_over(first, std::min(batch, end - first), model, plan, worker,
                             block_sums_[b]);
                 }
               });
  for (const Matrix& part : std::span(block_sums_).subspan(1)) block_sums_[0] += part;
  if (sums != nullptr) sums->swap(block_sums_[0]);
  return std::inner_product(weights_.begin(), weights_.end(), state_.squared_distances.begin(),
                            0.0);
}

void LocalSample::pass_over(Index first, Index count, const Model& model, const Realignment* plan,
                            Worker& worker, Matrix& sums) {
  const bool in_place = is_one_array_ && plan == nullptr;
  for (Index row = 0; row < count && !in_place; ++row)
    write_aligned(first + row, worker.aligned.row(row).data());
  const Eigen::Map<const Matrix> aligned(in_place ? graphs_[first].edges : worker.aligned.data(),
                                         count, shape_.values());
  auto fitted = worker.fitted.topRows(count);
  model.predict(first, aligned, fitted);
  const Metric metric{shape_, options_.node_weight};
  for (Index row = 0; row < count; ++row) {
    if (plan != nullptr) realign(first + row, row, model, *plan, worker);
    double* residual = fitted.row(row).data();
    state_.squared_distances[first + row] =
        metric.subtract(aligned.row(row).data(), residual, residual);
  }
  if (sums.rows() > 0) model.accumulate(first, fitted, sums);
  if (plan != nullptr) monitor_.advance(count);
  monitor_.poll(count * shape_.values());
}

void LocalSample::realign(Index graph, Index row, const Model& model, const Realignment& plan,
                          Worker& worker) {
  // More of a search for the graphs that fit worst, as one that is stuck in a wrong alignment
  // tends to, and for those that have not settled.
  const bool outlier = clearly_below(outlier_threshold_, state_.squared_distances[graph]);
  const double attention = !plan.warm ? 1 : (outlier ? 10 : (state_.gains[graph] > 0 ? 4 : 1));
  state_.gains[graph] = 0;
  if (!plan.only.empty() && plan.only[graph] == 0) return;
  Random random = plan.random.stream(first_ + graph);
  // A graph that has a parameter to itself has no fit that leaves it out.
  double leverage = model.leverage(graph);
  if (!plan.leave_out || leverage > 1 - 1e-6) leverage = 0;
  // Graphs that make up much of each other's targets would trade places if all moved at once.
  if (plan.repulsion > 0 && random.uniform() < leverage) return;

  if (!worker.matcher) worker.matcher = make_matcher(options_);
  MatchTask task{.target = {},
                 .graph = GraphView::of_flat(shape_, worker.aligned.row(row).data()),
                 .roles = slots_.roles,
                 .share = std::min(1.0, plan.rival_share),
                 .tentative = plan.tentative,
                 .seed = random.next()};
  if (model.is_latent() && plan.rival_share > 0 &&
      try_rivals(graph, row, model, task, random, worker))
    return;
  task.warm = plan.warm;
  task.share = std::min(1.0, plan.share * attention);
  if (plan.own_target && try_own_target(graph, row, leverage, plan, task, worker) &&
      model.is_latent()) {
    model.predict(graph, worker.aligned.middleRows(row, 1), worker.fitted.middleRows(row, 1));
  }
}

bool LocalSample::try_rivals(Index graph, Index row, const Model& model, MatchTask task,
                             Random& random, Worker& worker) {
  const Matrix targets = model.rivals(graph, random);
  if (targets.rows() == 0) return false;
  const auto aligned = worker.aligned.middleRows(row, 1);
  const auto fitted = worker.fitted.middleRows(row, 1);
  const auto cost = [&](const ConstMatrixRef& laid) {
    model.predict(graph, laid, fitted);
    return model.handicap(graph) * squared_norm(laid - fitted, shape_, options_.node_weight);
  };
  const double before = cost(aligned);
  double least = before;
  Permutation best;
  worker.trial.resize(1, shape_.values());
  for (Index rival = 0; rival < targets.rows(); ++rival) {
    task.target = GraphView::of_flat(shape_, targets.row(rival).data());
    task.seed = random.next();
    Permutation found = worker.matcher->align(task, monitor_).permutation;
    if (is_identity(found)) continue;
    permute_into(task.graph, found, worker.trial.data());
    if (const double reached = cost(worker.trial); clearly_below(reached, least)) {
      least = reached;
      best = std::move(found);
    }
  }
  if (!best.empty()) {
    state_.gains[graph] = weights_[graph] * (before - least);
    reseat_one(graph, best);
    write_aligned(graph, worker.aligned.row(row).data());
  }
  model.predict(graph, aligned, fitted);
  return !best.empty();
}

bool LocalSample::try_own_target(Index graph, Index row, double leverage, const Realignment& plan,
                                 MatchTask task, Worker& worker) {
  auto aligned = worker.aligned.row(row);
  const auto fitted = worker.fitted.row(row);
  worker.target = fitted + (leverage / (1 - leverage) + plan.repulsion) * (fitted - aligned);
  task.target = GraphView::of_flat(shape_, worker.target.data());
  Alignment found = worker.matcher->align(task, monitor_);
  if (plan.thorough && !found.locked && task.share < 1) {
    task.share = 1;
    found = worker.matcher->align(task, monitor_);
  }
  if (is_identity(found.permutation)) return false;
  const double before = squared_norm(worker.target - aligned, shape_, options_.node_weight);
  state_.gains[graph] = weights_[graph] * (1 - leverage) * (before - found.squared_distance);
  reseat_one(graph, found.permutation);
  write_aligned(graph, aligned.data());
  return true;
}

}  // namespace graphmetry
