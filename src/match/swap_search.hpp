#pragma once

#include <span>

#include "graphmetry/core/random.hpp"
#include "match/incumbent.hpp"
#include "match/placement.hpp"

namespace graphmetry {

/// Exchanges `count` random pairs of role mates in `p`.
void kick(const Problem& problem, int count, Random& random, std::span<int> p);

/// Iterated descent: kicks the best permutation, descends by swaps, and keeps the result if it is
/// better.
class SwapSearch {
 public:
  /// Descends from the incumbent, then tries `kicks` times to escape that local optimum.
  void run(const Problem& problem, Index kicks, Random& random, Incumbent& best, Monitor& monitor);

 private:
  Placement placement_;
  Permutation trial_;
};

}  // namespace graphmetry
