#include "population/aligned_sample.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/blocks.hpp"
#include "graphmetry/match/canonical_order.hpp"
#include "match/incumbent.hpp"

namespace graphmetry {

AlignedSample::AlignedSample(std::span<const GraphView> graphs, std::vector<double> weights,
                             const MatchOptions& options, Monitor& monitor)
    : graphs_(graphs),
      weights_(std::move(weights)),
      options_(options),
      monitor_(monitor),
      shape_(graphs[0].shape),
      squared_distances_(graphs.size()),
      gains_(graphs.size()),
      workers_(num_threads()) {
  if (is_labelled()) {
    LabelledSeating labelled = seat_by_label(graphs, options.pad_to);
    slots_ = std::move(labelled.slots);
    for (const Permutation& p : labelled.seatings) {
      seatings_.insert(seatings_.end(), p.begin(), p.end());
    }
  } else {
    slots_ = shared_slots(graphs, options.pad_to);
    seatings_.resize(size() * slots_.size);
  }
  shape_.nodes = slots_.size;
}

void AlignedSample::seat_canonically() {
  if (!canonical_seatings_.empty()) {
    seatings_ = canonical_seatings_;
    return;
  }
  monitor_.begin("ordering nodes", size());
  parallel_for(size(), monitor_, [&](Index g) {
    std::ranges::copy(seat(graphs_[g], canonical_order(graphs_[g], monitor_), slots_),
                      seating(g).begin());
    monitor_.advance();
  });
  canonical_seatings_ = seatings_;
}

void AlignedSample::seat_as_given() {
  for (Index g = 0; g < size(); ++g) {
    std::ranges::copy(seat(graphs_[g], identity_permutation(graphs_[g].shape.nodes), slots_),
                      seating(g).begin());
  }
}

Matrix AlignedSample::aligned(Index graph) const {
  Matrix row(1, shape_.values());
  write_aligned(graph, row.data());
  return row;
}

void AlignedSample::write_aligned(Index graph, double* row) const {
  permute_into(graphs_[graph], std::span(seatings_).subspan(graph * slots_.size, slots_.size), row);
}

/// Blocks fix the order of the sums, so their size must not depend on the number of threads. Small
/// blocks balance the load of matching; large ones save on partial sums.
Index AlignedSample::block_size(const Model& model) const {
  const Index most_blocks = is_labelled() ? 8 : 128;
  return std::max({count_blocks(size(), most_blocks), count_blocks(400, shape_.values()),
                   std::min(model.sum_rows(), count_blocks(size(), 8))});
}

/// The squared distance that the worst 2% of the graphs, or the one worst, exceeded last time.
double AlignedSample::outlier_threshold() const {
  std::vector<double> distances = squared_distances_;
  const auto rank = distances.begin() + std::min(size() - 1, count_blocks(size(), 50));
  std::ranges::nth_element(distances, rank, std::greater());
  return *rank;
}

double AlignedSample::pass(const Model& model, const Realignment* plan, bool with_sums) {
  if (plan != nullptr) outlier_threshold_ = outlier_threshold();
  const Index columns = shape_.values();
  const Index block = block_size(model);
  // A model sees as many graphs at once as stay in cache, or enough to pay for reading its sums.
  const Index batch = std::min(block, std::max(2 * model.sum_rows() - 1, 2048 / columns));
  block_sums_.resize(count_blocks(size(), block));
  parallel_for(std::ssize(block_sums_), static_cast<int>(workers_.size()), monitor_,
               [&](Index b, int thread) {
                 Worker& worker = workers_[thread];
                 worker.aligned.resize(batch, columns);
                 worker.fitted.resize(batch, columns);
                 block_sums_[b].setZero(with_sums ? model.sum_rows() : 0, columns);
                 const Index end = std::min(size(), (b + 1) * block);
                 for (Index first = b * block; first < end; first += batch) {
                   pass_over(first, std::min(batch, end - first), model, plan, worker,
                             block_sums_[b]);
                 }
               });
  for (const Matrix& sums : std::span(block_sums_).subspan(1)) block_sums_[0] += sums;
  return std::inner_product(weights_.begin(), weights_.end(), squared_distances_.begin(), 0.0);
}

double AlignedSample::round(Model& model, const Realignment* plan) {
  const double objective = pass(model, plan, true) + model.penalty();
  return std::max(0.0,
                  objective - model.refit(block_sums_[0], plan != nullptr ? plan->stretch : 1));
}

void AlignedSample::pass_over(Index first, Index count, const Model& model, const Realignment* plan,
                              Worker& worker, Matrix& sums) {
  for (Index row = 0; row < count; ++row) {
    write_aligned(first + row, worker.aligned.row(row).data());
  }
  model.predict(first, worker.aligned.topRows(count), worker.fitted.topRows(count));
  for (Index row = 0; row < count; ++row) {
    const Index graph = first + row;
    if (plan != nullptr) realign(graph, row, model, *plan, worker);
    worker.aligned.row(row) -= worker.fitted.row(row);
    squared_distances_[graph] = squared_norm(worker.aligned.row(row), shape_, options_.node_weight);
  }
  if (sums.rows() > 0) model.accumulate(first, worker.aligned.topRows(count), sums);
  if (plan != nullptr) monitor_.advance(count);
  monitor_.poll(count * shape_.values());
}

void AlignedSample::realign(Index graph, Index row, const Model& model, const Realignment& plan,
                            Worker& worker) {
  // More of a search for the graphs that fit worst, as one that is stuck in a wrong alignment
  // tends to, and for those that have not settled.
  const bool outlier = clearly_below(outlier_threshold_, squared_distances_[graph]);
  const double attention = !plan.warm ? 1 : (outlier ? 10 : (gains_[graph] > 0 ? 4 : 1));
  gains_[graph] = 0;
  if (!plan.only.empty() && plan.only[graph] == 0) return;
  Random random = plan.random.stream(graph);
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
  if (plan.own_target && try_own_target(graph, row, leverage, plan.repulsion, task, worker) &&
      model.is_latent()) {
    model.predict(graph, worker.aligned.middleRows(row, 1), worker.fitted.middleRows(row, 1));
  }
}

bool AlignedSample::try_rivals(Index graph, Index row, const Model& model, MatchTask task,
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
    gains_[graph] = weights_[graph] * (before - least);
    reseat(graph, best);
    write_aligned(graph, worker.aligned.row(row).data());
  }
  model.predict(graph, aligned, fitted);
  return !best.empty();
}

bool AlignedSample::try_own_target(Index graph, Index row, double leverage, double repulsion,
                                   MatchTask task, Worker& worker) {
  auto aligned = worker.aligned.row(row);
  const auto fitted = worker.fitted.row(row);
  worker.target = fitted + (leverage / (1 - leverage) + repulsion) * (fitted - aligned);
  task.target = GraphView::of_flat(shape_, worker.target.data());
  const Alignment found = worker.matcher->align(task, monitor_);
  if (is_identity(found.permutation)) return false;
  const double before = squared_norm(worker.target - aligned, shape_, options_.node_weight);
  gains_[graph] = weights_[graph] * (1 - leverage) * (before - found.squared_distance);
  reseat(graph, found.permutation);
  write_aligned(graph, aligned.data());
  return true;
}

Index draw_graph(std::span<const double> weights, Random random) {
  double rest = random.uniform();
  Index drawn = 0;
  for (Index g = 0; g < std::ssize(weights) && rest > 0; ++g) {
    if (weights[g] > 0) drawn = g;
    rest -= weights[g];
  }
  return drawn;
}

}  // namespace graphmetry
