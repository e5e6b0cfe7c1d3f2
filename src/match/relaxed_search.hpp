#pragma once

#include <functional>
#include <vector>

#include "match/graduated.hpp"
#include "match/swap_search.hpp"

namespace graphmetry {

/// Runs of graduated assignment, each followed by a descent and offered to the incumbent. `work` is
/// in whole matches at an effort of 1.
struct RelaxedSearch {
  const Problem& problem;
  SwapSearch& swaps;
  Incumbent& best;
  Monitor& monitor;
  double work;
  Random streams;

  /// One slow cooling and then quenches, which together take about as long as `steps` swaps.
  /// @returns whether it stopped early, since separate runs had reached the incumbent.
  bool from_signatures(double steps);

  /// Spreads good patches of the incumbent, for as long as that helps.
  void from_patches();

  /// For a caller that returns to the same pair: a short run of some kind, now and then.
  void occasionally(bool warm, Random& random);

 private:
  /// Runs `relax(k)` for each entry, and replaces the entry by where its descent ends.
  void run(std::span<Permutation> found, const std::function<Permutation(Index)>& relax);
  [[nodiscard]] bool is_incumbent(const Permutation& p) const;
};

}  // namespace graphmetry
