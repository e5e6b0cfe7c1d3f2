#pragma once

#include <span>
#include <vector>

#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry {

struct ConformalOptions {
  double alpha = 0.1;  ///< A new graph is outside with at most this probability; between 0 and 1.
  bool modulated = true;  ///< Whether an entry's width follows its spread, or all are equally wide.
  /// The part of the graphs that calibrates. With 0 it is half, or as many as `alpha` needs if that
  /// leaves a quarter.
  double calibration_size = 0;
};

/// Both are ascending.
struct Split {
  std::vector<Index> training;
  std::vector<Index> calibration;
};

/// A random split. A graph is moved to the training part only if that would otherwise lack a level
/// of a two-valued covariate.
[[nodiscard]] Split conformal_split(Index graphs, const ConformalOptions& options,
                                    std::uint64_t random_state, const Covariates& covariates = {});

/// The graphs that lie within `threshold * spread` of their centre in every entry, once aligned.
struct ConformalSet {
  GraphArray spread;  ///< Positive.
  /// The spread beyond the centre's slots, for each layer and then each node attribute.
  std::vector<double> floors;
  std::vector<double> scores;  ///< Of the calibration graphs: the least threshold that holds each.
  double threshold = 0;        ///< Infinite if there are fewer than `needed` scores.
  Index needed = 0;
};

/// The ceil((m + 1)(1 - alpha))-th smallest of m scores, or infinity if there is none.
[[nodiscard]] double conformal_threshold(std::span<const double> scores, double alpha);

/// Split conformal prediction (Calissano, Fontana, Zeni and Vantini). If the graphs and a new one
/// are exchangeable, it is in the set with a probability of at least 1 - alpha, whatever the order
/// of its nodes.
/// @param centers One for all graphs or one for each, from a model of the training part alone.
[[nodiscard]] ConformalSet conformal_set(std::span<const GraphView> centers,
                                         const Population& graphs, const Split& split,
                                         const ConformalOptions& options = {},
                                         const MatchOptions& match = {},
                                         const Progress& progress = {});

template <class Fit>
struct ConformalFit {
  Fit model;  ///< Of the training part.
  ConformalSet set;
};

/// The split, the fit and the set in one call.
[[nodiscard]] ConformalFit<FrechetMeanResult> conformal_set(const Population& graphs,
                                                            const ConformalOptions& options = {},
                                                            const FrechetMeanOptions& fit = {},
                                                            const Progress& progress = {});
[[nodiscard]] ConformalFit<GraphRegressionResult> conformal_set(
    const Covariates& covariates, const Population& graphs, const ConformalOptions& options = {},
    const GraphRegressionOptions& fit = {}, const Progress& progress = {});

/// An entry of an aligned graph that is outside its bounds. An undirected edge is listed once.
struct Excess {
  Index graph;
  int source;   ///< A slot.
  int target;   ///< A slot, or -1 for an attribute of the node in `source`.
  int channel;  ///< The layer or the attribute.
  double value;
  double lower;
  double upper;
};

struct Conformity {
  std::vector<double> scores;
  std::vector<double> pvalues;            ///< A graph is in the set if its p-value exceeds alpha.
  std::vector<Permutation> permutations;  ///< Lay each graph over its centre.
  std::vector<Excess> outside;            ///< Only if asked for.
};

/// `centers` and `match` must be of the model and the options that the set was calibrated with.
[[nodiscard]] Conformity conformity(const ConformalSet& set, std::span<const GraphView> centers,
                                    const Population& graphs, const MatchOptions& match = {},
                                    bool list_outside = false, const Progress& progress = {});

}  // namespace graphmetry
