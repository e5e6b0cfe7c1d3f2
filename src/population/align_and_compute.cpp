#include "graphmetry/population/align_and_compute.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "match/checks.hpp"
#include "match/clearly_below.hpp"
#include "match/node_pairs.hpp"
#include "population/latent_model.hpp"
#include "population/local_sample.hpp"
#include "population/schedule.hpp"
#include "population/sharded_sample.hpp"

namespace graphmetry {
namespace {

// A model that removes this part of the last one's objective has more ways to go wrong.
constexpr double kStrongEffect = 0.1;
constexpr int kStartsForStrongEffect = 3;
constexpr double kBeyondChance = 2;
// A refit takes a latent model only part of the way, so equal alignments score less alike.
constexpr double kLatentAgreement = 0.003;

std::vector<double> normalised_weights(const AnyPopulation& graphs, std::span<const double> given) {
  std::vector<double> weights(given.begin(), given.end());
  if (weights.empty()) weights.assign(graphs.size(), 1.0);
  require(std::ssize(weights) == graphs.size(), "sample_weight has ", weights.size(),
          " values, but there are ", graphs.size(), " graphs");
  for (Index g = 0; g < graphs.size(); ++g) {
    if (std::isfinite(weights[g]) && weights[g] >= 0) continue;
    reject("sample_weight of ",
           graph_label(g, graphs.local() != nullptr ? graphs.local()->names()[g] : ""), " is ",
           weights[g], "; weights must be finite and not negative");
  }
  const double total = std::ranges::fold_left(weights, 0.0, std::plus());
  require(total > 0 && std::isfinite(total), "sample_weight sums to ", total,
          "; the sum must be positive and finite");
  for (double& weight : weights) weight /= total;
  return weights;
}

/// The graphs that the last round moved, by falling gain.
std::vector<Index> moved_graphs(std::span<const double> gains) {
  std::vector<Index> moved;
  for (Index g = 0; g < std::ssize(gains); ++g) {
    if (gains[g] > 0) moved.push_back(g);
  }
  // In single precision, so that equal gains stay tied whatever the unit.
  const double largest = *std::ranges::max_element(gains);
  std::ranges::stable_sort(moved, std::greater(),
                           [&](Index g) { return static_cast<float>(gains[g] / largest); });
  return moved;
}

}  // namespace

class AlignAndCompute::BestAlignment {
 public:
  BestAlignment(AlignedSample& sample, LatentModel* model) : sample_(sample), model_(model) {}

  /// Keeps the present state if its objective is the best yet.
  void offer(double objective) {
    if (!clearly_below(objective, objective_)) return;
    objective_ = objective;
    seatings_ = sample_.snapshot();
    if (model_ != nullptr) terms_ = model_->terms();
  }
  void restore() {
    sample_.restore(seatings_, {});
    if (model_ != nullptr) model_->settle_on(terms_);
  }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] bool is_perfect() const { return objective_ == 0; }

 private:
  AlignedSample& sample_;
  LatentModel* model_;
  double objective_ = std::numeric_limits<double>::infinity();
  AlignedSample::Snapshot seatings_;
  Matrix terms_;
};

AlignAndCompute::AlignAndCompute(const AnyPopulation& graphs, std::span<const double> sample_weight,
                                 const FitOptions& options, const Progress& progress)
    : graphs_(graphs), options_(options), monitor_(progress) {
  validate(options.match);
  require(options.n_init >= 1, "n_init must be positive; got ", options.n_init);
  require(options.max_iter >= 1, "max_iter must be positive; got ", options.max_iter);
  require(options.tol >= 0 && options.tol < 1, "tol must be at least 0 and below 1; got ",
          options.tol);
  require(graphs.size() > 0, "the population is empty: it has no graphs");
  check_not_vanishing(graphs.largest_magnitude());
  std::vector<double> weights = normalised_weights(graphs, sample_weight);
  if (const Population* local = graphs.local()) {
    sample_ =
        std::make_unique<LocalSample>(local->graphs(), std::move(weights), options.match, monitor_);
  } else {
    sample_ = sharded_sample(*graphs.shards(), std::move(weights), options.match, monitor_);
  }
  require(shape().nodes > 0, "the population is empty: none of its graphs has a node");
}

AlignAndCompute::~AlignAndCompute() = default;

GraphShape AlignAndCompute::shape() const { return sample_->shape(); }

std::span<const double> AlignAndCompute::weights() const { return sample_->weights(); }

FitSummary AlignAndCompute::fit(DirectModel& model) {
  if (!sample_->is_labelled()) search(model);
  return polish(model);
}

FitSummary AlignAndCompute::polish(DirectModel& model) {
  // Sums of differences from one of the graphs lose no digits to a common offset.
  model.reset(sample_->aligned(std::ranges::max_element(weights()) - weights().begin()));
  FitSummary summary = refine(model);
  summarise(model, summary);
  return summary;
}

FitSummary AlignAndCompute::fit(LatentModel& model) {
  search(model);
  FitSummary summary = refine(model);
  model.finish(*sample_);
  summarise(model, summary);
  return summary;
}

void AlignAndCompute::summarise(const Model& model, FitSummary& summary) {
  describe(model, summary);
  const double estimate = summary.loss_history.back();
  std::ranges::replace(summary.loss_history, estimate, summary.loss + model.penalty());
  last_objective_ = summary.loss_history.back();
}

void AlignAndCompute::describe(const Model& model, FitSummary& summary) {
  summary.loss = sample_->measure(model);
  summary.distances.resize(graphs_.size());
  std::ranges::transform(sample_->squared_distances(), summary.distances.begin(),
                         [](double squared) { return std::sqrt(squared); });
  summary.permutations = permutations();
  ++fits_;
}

void AlignAndCompute::seat(const std::vector<Permutation>& seatings) {
  require(sample_->is_local(), "shards cannot take over an alignment");
  std::vector<int> all;
  for (const Permutation& seating : seatings) all.append_range(seating);
  require(std::ssize(all) == graphs_.size() * shape().nodes, "the seatings do not fit the slots");
  sample_->restore(LocalSample::snapshot_of(std::move(all)), {});
}

std::vector<Permutation> AlignAndCompute::permutations() const {
  return sample_->permutations(slot_order(), graphs_.size());
}

double AlignAndCompute::share(double usual) const { return share_among(graphs_.size(), usual); }

void AlignAndCompute::search(DirectModel& model) {
  const Random random = Random(options_.match.random_state).stream(fits_);
  BestAlignment best(*sample_, nullptr);
  if (fits_ == 0) {
    search_afresh(model, random, best);
  } else {
    search_on(model, random, best);
  }
  // The nodes may correspond already, and then no search should end worse than that.
  if (tries_given_order_) {
    sample_->seat_as_given();
    best.offer(sample_->round(model));
  }
  best.restore();
}

void AlignAndCompute::search(LatentModel& model) {
  const Random random = Random(options_.match.random_state).stream(fits_);
  const bool labelled = sample_->is_labelled();
  if (!labelled && fits_ == 0) sample_->seat_canonically();
  const AlignedSample::Snapshot inherited = sample_->snapshot();
  BestAlignment best(*sample_, &model);
  for (int start = 0; start < options_.n_init && !best.is_perfect(); ++start) {
    monitor_.begin(concat("start ", start + 1, " of ", options_.n_init), 0);
    sample_->restore(inherited, {});
    best.offer(
        model.start(*sample_, {random.stream(start), labelled ? 0 : share(kAnnealShare), start}));
    if (!labelled) anneal(model, random.stream(start), best);
  }
  if (!labelled) search_outwards(model, random, best);
  if (!labelled && fits_ == 0 && tries_given_order_) {
    sample_->seat_as_given();
    best.offer(model.start(*sample_, {random.stream(-1), 0, 0}));
  }
  best.restore();
}

/// As for a regression, the mean's alignment hides a strong component.
void AlignAndCompute::search_outwards(LatentModel& model, Random random, BestAlignment& best) {
  for (int start = 0; start < starts_outwards(best) && !best.is_perfect(); ++start) {
    const Random stream = random.stream(-2, start);
    std::vector<Index> order = model.outwards_from(centre_of_start(start, stream));
    if (order.empty()) return;
    monitor_.begin(concat("growing start ", start + 1), 0);
    grow([&](std::span<const double> taken) -> Model& { return model.refit_to(*sample_, taken); },
         std::move(order), stream, false);
    const double grown = sample_->round(model);
    const double before = best.objective();
    best.offer(grown);
    if (start + 1 >= options_.n_init && agree(grown, before, kLatentAgreement)) return;
    if (clearly_below(grown, before)) anneal(model, stream, best);
  }
}

Index AlignAndCompute::starts_outwards(const BestAlignment& best) const {
  const bool strong = best.objective() < (1 - kStrongEffect) * last_objective_;
  return Index{options_.n_init} + (strong ? kStartsForStrongEffect : 0);
}

std::optional<Index> AlignAndCompute::centre_of_start(Index start, Random random) const {
  return start == 0 ? std::nullopt : std::optional(draw_graph(weights(), random));
}

/// Noise hides least of the graphs at the ends of a line.
std::optional<Index> AlignAndCompute::next_centre(Index start, std::span<const Index> last_order,
                                                  Random random) const {
  if (start != 1 && start != 2) return centre_of_start(start, random);
  return std::ranges::find_last_if(last_order, [&](Index g) { return weights()[g] > 0; }).front();
}

void AlignAndCompute::search_afresh(DirectModel& model, Random random, BestAlignment& best) {
  for (int start = 0; start < options_.n_init && !best.is_perfect(); ++start) {
    sample_->seat_canonically();
    monitor_.begin(concat("start ", start + 1, " of ", options_.n_init),
                   (1 + kAnnealRounds) * graphs_.size());
    const Random stream = random.stream(start);
    model.reset(sample_->aligned(draw_graph(weights(), stream)));
    const Realignment to_reference{.random = stream,
                                   .share = share(kAnnealShare),
                                   .warm = false,
                                   .tentative = true,
                                   .leave_out = false};
    best.offer(sample_->round(model, &to_reference));
    anneal(model, stream, best);
  }
}

void AlignAndCompute::search_on(DirectModel& model, Random random, BestAlignment& best) {
  model.reset(sample_->aligned(draw_graph(weights(), random)));
  const double inherited = sample_->round(model);
  best.offer(inherited);
  monitor_.begin("searching on", kAnnealRounds * graphs_.size());
  anneal(model, random, best);

  // Aligning all graphs to one mean hides a strong effect, and annealing does not bring it back.
  const double by_chance =
      static_cast<double>(model.sum_rows() - 1) / static_cast<double>(graphs_.size());
  const auto starts = [&] {
    const bool notable = best.objective() < (1 - kBeyondChance * by_chance) * last_objective_;
    return std::max<Index>(starts_outwards(best), notable ? 3 : 0);
  };
  std::vector<Index> order;
  for (Index start = 0; start < starts() && !best.is_perfect(); ++start) {
    const Random stream = random.stream(start);
    order = model.outwards_from(next_centre(start, order, stream));
    if (order.empty()) break;
    monitor_.begin(concat("growing start ", start + 1), 0);
    Matrix reference;
    std::unique_ptr<DirectModel> partial;
    const auto refit = [&](std::span<const double> taken) -> Model& {
      const bool first = partial == nullptr;
      if (first) reference = sample_->aligned(std::ranges::max_element(taken) - taken.begin());
      partial = model.reweighted(taken);
      partial->reset(reference);
      if (!first) sample_->round(*partial);
      return *partial;
    };
    grow(refit, order, stream, start > 0);
    const double grown = sample_->round(model);
    const double before = best.objective();
    best.offer(grown);
    if (start + 1 >= options_.n_init && agree(grown, before)) break;
    if (clearly_below(grown, inherited) || (start > 0 && start < options_.n_init))
      anneal(model, stream, best);
  }
}

/// Takes the graphs in a few at a time, aligning each to what those before it predict.
void AlignAndCompute::grow(const std::function<Model&(std::span<const double>)>& refit,
                           std::vector<Index> order, Random random, bool thorough) {
  std::ranges::stable_partition(order, [&](Index g) { return weights()[g] > 0; });
  std::vector<double> taken(order.size());
  taken[order[0]] = 1;
  Model* partial = &refit(taken);
  for (Index count = 1; count < graphs_.size();) {
    // Late steps are as long as those at a fifth of the graphs.
    const Index step = std::lround((partial->growth() - 1) *
                                   static_cast<double>(std::min(count, graphs_.size() / 5)));
    const Index next =
        std::min(graphs_.size(), std::max({count + 2, count + step, graphs_.size() / 50}));
    std::vector<double> newcomers(order.size());
    for (Index i = count; i < next; ++i) newcomers[order[i]] = 1;
    const Realignment arrive{.random = random.stream(count),
                             .share = share(kRefineShare),
                             .warm = false,
                             .tentative = true,
                             .only = newcomers,
                             .rival_share = share(kRefineShare),
                             .thorough = thorough};
    sample_->round(*partial, &arrive);

    count = next;
    double total = 0;
    for (Index i = 0; i < count; ++i) total += weights()[order[i]];
    for (Index i = 0; i < count; ++i) taken[order[i]] = weights()[order[i]] / total;
    partial = &refit(taken);
    const Realignment settle{.random = random.stream(-count),
                             .share = share(kAnnealShare),
                             .tentative = true,
                             .only = taken,
                             .rival_share = share(kAnnealShare)};
    sample_->round(*partial, &settle);
  }
}

void AlignAndCompute::anneal(Model& model, Random random, BestAlignment& best) {
  int still_rounds = 0;
  for (int round = 0; round < kAnnealRounds; ++round) {
    if (best.is_perfect() || still_rounds == kStillRoundsToStop) return;
    const Realignment plan = annealing_round(graphs_.size(), random, round);
    best.offer(sample_->round(model, &plan));
    still_rounds = sample_->total_gain() == 0 ? still_rounds + 1 : 0;
  }
}

FitSummary AlignAndCompute::refine(Model& model) {
  FitSummary summary;
  summary.loss_history = {sample_->round(model)};
  summary.converged = sample_->is_labelled();
  const Random random = Random(options_.match.random_state).stream(fits_, -1);
  double objective = summary.loss_history.back();
  while (!summary.converged && summary.n_iter < options_.max_iter) {
    ++summary.n_iter;
    monitor_.begin(concat("round ", summary.n_iter), graphs_.size());
    const AlignedSample::Snapshot before = sample_->snapshot();
    const Realignment plan = refining_round(graphs_.size(), random, summary.n_iter);
    double reached = sample_->round(model, &plan);
    summary.converged = sample_->total_gain() <= options_.tol * objective;

    // Each move would lower the objective alone, but together they may not. Then keep the better
    // half of them, and so on.
    bool moved = sample_->total_gain() > 0;
    std::vector<Index> movers;
    while (moved && !clearly_below(reached, objective)) {
      if (movers.empty()) movers = moved_graphs(sample_->gains());
      const std::size_t kept = movers.size() / 2;
      sample_->restore(before, std::span(movers).subspan(kept));
      movers.resize(kept);
      moved = kept > 0;
      reached = sample_->round(model);
    }
    // A latent model may gain from a refit alone.
    const bool drifting =
        model.is_latent() && clearly_below(reached, (1 - options_.tol) * objective);
    summary.converged = (summary.converged || !moved) && !drifting;
    if (moved || drifting) objective = reached;
    summary.loss_history.push_back(objective);
  }
  return summary;
}

/// The first graph's nodes in their given order, then the slots it leaves empty.
Permutation AlignAndCompute::slot_order() const {
  return inverse(sample_->permutations(identity_permutation(shape().nodes), 1)[0]);
}

GraphArray AlignAndCompute::to_graph(const ConstMatrixRef& row, GraphShape shape) const {
  const Permutation order = slot_order();
  GraphArray graph = permuted(GraphView::of_flat(shape, row.data()), order);
  const Slots& slots = sample_->slots();
  if (!slots.roles.empty()) graph.roles = compose(slots.roles, order);
  graph.node_names = slots.names;  // Labelled graphs are already in the first one's order.
  if (!graphs_.directed()) {
    // Matrix products may round the two copies of an edge differently.
    for_each_node_pair(shape.nodes, [&](int i, int j) {
      std::copy_n(&graph.edge(i, j), shape.edge_dim, &graph.edge(j, i));
    });
  }
  return graph;
}

}  // namespace graphmetry
