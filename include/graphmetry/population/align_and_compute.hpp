#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "graphmetry/core/progress.hpp"
#include "graphmetry/core/random.hpp"
#include "graphmetry/population/fit.hpp"
#include "graphmetry/population/model.hpp"
#include "graphmetry/population/shards.hpp"

namespace graphmetry {

class AlignedSample;
class LatentModel;
class SampleModel;

/// The loop that fits every model (Calissano, Feragen and Vantini): align each graph to its target,
/// refit, and repeat. It ends at a local minimum of the model's objective.
///
/// A start aligns all graphs to a random one and anneals: a series of cheap rounds, in which each
/// graph is pushed away from its own current alignment, less and less. The best alignment seen in
/// any start is then refined by thorough rounds, each of which lowers the objective. A round costs
/// k matchings plus O(k n^2) for each row of the model's sums.
class AlignAndCompute {
 public:
  /// `sample_weight` is empty or has one value for each graph. The population must outlive this.
  /// @throws std::invalid_argument for an empty population, or a bad weight or option.
  AlignAndCompute(const AnyPopulation& graphs, std::span<const double> sample_weight,
                  const FitOptions& options, const Progress& progress);
  ~AlignAndCompute();
  AlignAndCompute(const AlignAndCompute&) = delete;
  AlignAndCompute& operator=(const AlignAndCompute&) = delete;

  /// Of a padded graph.
  [[nodiscard]] GraphShape shape() const;

  /// The sample weights, scaled to sum to 1.
  [[nodiscard]] std::span<const double> weights() const;

  /// Fits a model. A later call goes on from the alignment that the last one reached, so a model
  /// that contains the last one ends with an objective that is no higher.
  FitSummary fit(DirectModel& model);

  /// The same by refinement alone, for an alignment that is nearly right.
  FitSummary polish(DirectModel& model);

  /// Fits a model that needs all aligned graphs at once. Such a round may raise the objective, so
  /// the best one is kept. Each start seats the graphs; without any it goes on from the last fit.
  FitSummary fit(SampleModel& model, const std::vector<std::function<void()>>& starts = {});

  /// Fits a model that also places each graph, from `n_init` starts.
  FitSummary fit(LatentModel& model);

  /// Never start from the graphs' given node order, so that no result can depend on it.
  void ignore_given_order() { tries_given_order_ = false; }

  [[nodiscard]] bool directed() const { return graphs_.directed(); }

  /// The graphs as they are aligned now, and their permutations as a summary has them.
  [[nodiscard]] AlignedSample& sample() const { return *sample_; }
  [[nodiscard]] std::vector<Permutation> permutations() const;

  /// A row of a model's values as a graph, with its nodes in the order of the summary's slots.
  [[nodiscard]] GraphArray to_graph(const ConstMatrixRef& row) const {
    return to_graph(row, shape());
  }
  /// The same for other attributes of the slots.
  [[nodiscard]] GraphArray to_graph(const ConstMatrixRef& row, GraphShape shape) const;

  /// Sets a summary's permutations, distances and loss, for the graphs as they are aligned now.
  void describe(const Model& model, FitSummary& summary);

  /// Takes over an alignment, in the sample's own order of the slots. The graphs must be local.
  void seat(const std::vector<Permutation>& seatings);

 private:
  class BestAlignment;

  void search(DirectModel& model);
  void search_afresh(DirectModel& model, Random random, BestAlignment& best);
  void search_on(DirectModel& model, Random random, BestAlignment& best);
  void search(LatentModel& model);
  void search_outwards(LatentModel& model, Random random, BestAlignment& best);
  [[nodiscard]] Index starts_outwards(const BestAlignment& best) const;
  [[nodiscard]] std::optional<Index> centre_of_start(Index start, Random random) const;
  /// `refit` gives the model of the graphs so far, for weights that sum to 1. A graph has one
  /// chance to join, and a brief search often misses on 0/1 weights; `thorough` is as in a
  /// realignment.
  void grow(const std::function<Model&(std::span<const double>)>& refit, std::vector<Index> order,
            Random random, bool thorough);
  /// The middle, then both ends, and then at random.
  [[nodiscard]] std::optional<Index> next_centre(Index start, std::span<const Index> last_order,
                                                 Random random) const;
  void anneal(Model& model, Random random, BestAlignment& best);
  [[nodiscard]] FitSummary refine(Model& model);
  void summarise(const Model& model, FitSummary& summary);
  [[nodiscard]] double share(double usual) const;
  [[nodiscard]] Permutation slot_order() const;

  AnyPopulation graphs_;
  FitOptions options_;
  Monitor monitor_;
  std::unique_ptr<AlignedSample> sample_;
  bool tries_given_order_ = true;
  int fits_ = 0;
  double last_objective_ = 0;
};

}  // namespace graphmetry
