#include "population/sharded_sample.hpp"

#include <algorithm>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "population/messages.hpp"

namespace graphmetry {
namespace {

constexpr Index kMostFetched = Index{1} << 21;

class ShardedSample final : public AlignedSample {
 public:
  ShardedSample(Shards& shards, std::vector<double> weights, const MatchOptions& options,
                Monitor& monitor)
      : AlignedSample(std::move(weights), options, monitor), shards_(shards) {
    slots_ = slots_of(shards.outline().frame);
    shape_ = shards.outline().frame.shape;
    for (const Index count : shards.outline().counts) {
      require(count > 0, "shard ", runs_.size(), " has no graphs");
      runs_.push_back({runs_.empty() ? 0 : runs_.back().first + runs_.back().count, count});
    }
  }

  double pass(const Model& model, const Realignment* plan, Matrix* sums) override {
    const Index stride = count_blocks(outliers() + 1, kMostExtremes);
    const std::vector<Message> replies = change([&](const Run& run) {
      const Message part = model.part(run.first, run.count);
      require(!part.empty(), "this model cannot be fitted to shards");
      const bool some = plan != nullptr && !plan->only.empty();
      Message request =
          begin(run,
                {plan != nullptr ? plan_numbers(*plan, outlier_threshold_) : Matrix(),
                 some ? column_of(plan->only.subspan(run.first, run.count)) : Matrix()},
                Step::pass, sums != nullptr, stride);
      request.append_range(part);
      return request;
    });
    Eigen::RowVector2d totals = Eigen::RowVector2d::Zero();
    std::vector<double> extremes;
    if (sums != nullptr) sums->setZero(model.sum_rows(), shape_.values());
    for (std::size_t s = 0; s < runs_.size(); ++s) {
      const Message& reply = replies[s];
      totals += reply.at(0);
      if (sums != nullptr) *sums += reply.at(1);
      std::ranges::copy(values_of(reply.at(2)), std::back_inserter(extremes));
      model.take_notes(runs_[s].first, reply.at(3));
    }
    total_gain_ = totals[1];
    std::ranges::sort(extremes, std::greater());
    const Index rank = outliers() / stride;
    outlier_threshold_ = rank < std::ssize(extremes) ? extremes[rank] : 0;
    if (plan != nullptr) monitor_.advance(size());
    return totals[0];
  }

  void reseat(std::span<const Index> graphs, std::span<const int> p) override {
    change(
        [&](const Run& run) { return begin(run, {own(run, graphs), column_of(p)}, Step::reseat); });
  }

  void seat_as_given() override {
    change([&](const Run& run) { return begin(run, {}, Step::seat_as_given); });
  }

  [[nodiscard]] Snapshot snapshot() const override { return states_; }

  void restore(const Snapshot& snapshot, std::span<const Index> graphs) override {
    if (!snapshot) return;  // Labelled graphs, which never move.
    change(
        [&](const Run& run) {
          const Matrix chosen = own(run, graphs);
          return chosen.size() > 0 || graphs.empty() ? begin(run, {chosen}, Step::restore)
                                                     : Message();
        },
        snapshot);
  }

  void write_aligned(Index graph, double* row) const override {
    const Shards::Answers answers = ask([&](const Run& run) {
      return run.holds(graph) ? begin(run, {}, Step::aligned, graph - run.first) : Message();
    });
    for (const Message& reply : answers.replies) {
      if (!reply.empty()) std::ranges::copy(values_of(reply[0]), row);
    }
  }

  [[nodiscard]] std::vector<Permutation> permutations(std::span<const int> order,
                                                      Index count) const override {
    std::vector<Permutation> all;
    all.reserve(count);
    // A few shards at a time, since all the replies would take more memory than the result.
    while (std::ssize(all) < count) {
      const Index first = std::ssize(all);
      const Index end = std::min(count, first + count_blocks(kMostFetched, shape_.nodes));
      const Shards::Answers answers = ask([&](const Run& run) {
        if (run.first < first || run.first >= end) return Message();
        return begin(run, {column_of(order)}, Step::permutations,
                     std::min(run.count, count - run.first));
      });
      for (const Message& reply : answers.replies) {
        for (Index g = 0; !reply.empty() && g < reply[0].rows(); ++g)
          all.emplace_back(reply[0].row(g).begin(), reply[0].row(g).end());
      }
    }
    return all;
  }

  [[nodiscard]] std::span<const double> squared_distances() const override {
    return fetch(Step::squared_distances, squared_distances_);
  }
  [[nodiscard]] std::span<const double> gains() const override {
    return fetch(Step::gains, gains_);
  }
  [[nodiscard]] double total_gain() const override { return total_gain_; }
  [[nodiscard]] bool is_local() const override { return false; }

 private:
  struct Run {
    Index first;
    Index count;

    [[nodiscard]] bool holds(Index graph) const { return graph >= first && graph < first + count; }
  };
  using Requests = std::function<Message(const Run&)>;

  void order_canonically() override {
    change([&](const Run& run) { return begin(run, {}, Step::order_canonically); });
  }

  template <class... Values>
  [[nodiscard]] Message begin(const Run& run, Message arguments, Step step,
                              Values... values) const {
    arguments.insert(arguments.begin(), {numbers(step, run.first, values...),
                                         column_of(weights().subspan(run.first, run.count))});
    return arguments;
  }

  /// Those of the graphs that a shard holds, by its own numbers.
  [[nodiscard]] static Matrix own(const Run& run, std::span<const Index> graphs) {
    std::vector<Index> found;
    for (const Index g : graphs) {
      if (run.holds(g)) found.push_back(g - run.first);
    }
    return column_of(found);
  }

  [[nodiscard]] Shards::Answers ask(const Requests& request, const Snapshot& earlier = {}) const {
    monitor_.poll();
    std::vector<Message> requests(runs_.size());
    std::ranges::transform(runs_, requests.begin(), request);
    return shards_.ask(std::move(requests), states_, earlier);
  }

  std::vector<Message> change(const Requests& request, const Snapshot& earlier = {}) {
    Shards::Answers answers = ask(request, earlier);
    states_ = std::move(answers.states);
    squared_distances_.clear();
    gains_.clear();
    return std::move(answers.replies);
  }

  std::span<const double> fetch(Step step, std::vector<double>& kept) const {
    if (!kept.empty()) return kept;
    const Shards::Answers answers = ask([&](const Run& run) { return begin(run, {}, step); });
    for (const Message& reply : answers.replies)
      std::ranges::copy(values_of(reply.at(0)), std::back_inserter(kept));
    return kept;
  }

  Shards& shards_;
  std::vector<Run> runs_;
  Shards::States states_;
  double total_gain_ = 0;
  double outlier_threshold_ = 0;
  mutable std::vector<double> squared_distances_;
  mutable std::vector<double> gains_;
};

}  // namespace

std::unique_ptr<AlignedSample> sharded_sample(Shards& shards, std::vector<double> weights,
                                              const MatchOptions& options, Monitor& monitor) {
  return std::make_unique<ShardedSample>(shards, std::move(weights), options, monitor);
}

}  // namespace graphmetry
