#pragma once

#include <vector>

#include "graphmetry/match/matcher.hpp"

namespace graphmetry {

/// Options of every model that is fitted by aligning all graphs and computing, in turn.
struct FitOptions {
  MatchOptions match;  ///< How graphs are aligned, and the seed of the whole fit.
  int n_init = 1;      ///< Independent starts, of which the best is refined; positive.
  int max_iter = 100;  ///< Limit on the rounds of refinement; positive.
  /// Converged when realigning would lower the objective by at most `tol` times its value.
  double tol = 1e-4;
};

/// How the graphs lie over a fitted model, whose nodes are called slots. The slots follow the nodes
/// of the first graph.
struct FitSummary {
  /// `permuted(graphs[i], permutations[i])` lies over the model.
  std::vector<Permutation> permutations;
  std::vector<double> distances;  ///< From each graph so aligned to its fitted value.
  double loss = 0;                ///< The weighted mean of the squared distances.
  /// The loss plus any penalty, at the start of refinement and after each round. It never rises.
  std::vector<double> loss_history;
  int n_iter = 0;
  bool converged = false;  ///< False if `max_iter` ended the search.
};

}  // namespace graphmetry
