#pragma once

#include <optional>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct PresenceOptions : FitOptions {
  /// What it adds to a squared distance that a slot is empty although sure to be taken, or the
  /// reverse. By default it is four times the variance of an entry.
  std::optional<double> cost = {};
  /// As for `generalized_regression`.
  std::optional<double> ridge = {};
};

/// The first of each list is the intercept, and the others are the slopes.
struct PresenceModel {
  /// Edges and node attributes, given that their nodes are there. The intercept is NaN where no
  /// graph had them.
  std::vector<GraphArray> given;
  /// The log-odds that both of two slots are taken; the diagonal is for one slot.
  std::vector<GraphArray> odds;
  double cost = 0;
};

/// A graph's squared distance counts its own entries, against their values given presence, and
/// `cost` times the squared difference between each slot's presence and its probability.
struct PresenceResult : FitSummary {
  PresenceModel model;
};

/// A mean or regression for graphs of different sizes. Padding is no node here, so it neither drags
/// the weights towards 0 nor draws a small graph to the heaviest slots, and a node without edges
/// still counts. Without columns in `covariates` the values and probabilities are plain averages.
[[nodiscard]] PresenceResult presence_regression(const Covariates& covariates,
                                                 const Population& graphs,
                                                 const PresenceOptions& options = {},
                                                 std::span<const double> sample_weight = {},
                                                 const Progress& progress = {});

/// Each has a row in the flat layout for each row of covariates.
struct PresencePrediction {
  Matrix given;
  Matrix chances;   ///< Slots by slots, as `PresenceModel::odds`.
  Matrix expected;  ///< With 0 for what is absent.
};

[[nodiscard]] PresencePrediction predict(const PresenceModel& model, const Covariates& covariates);

struct PresenceMatches {
  std::vector<Permutation> permutations;
  std::vector<double> distances;
};

/// Lays each graph over the prediction for its row of covariates, or for the only one.
[[nodiscard]] PresenceMatches match_present(const PresenceModel& model,
                                            const Covariates& covariates, const Population& graphs,
                                            const MatchOptions& options = {},
                                            const Progress& progress = {});

}  // namespace graphmetry
