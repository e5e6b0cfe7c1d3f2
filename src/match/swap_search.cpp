#include "match/swap_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphmetry {

void kick(const Problem& problem, int count, Random& random, std::span<int> p) {
  const std::span<const int> movable = problem.movable();
  for (; count > 0; --count) {
    const int first = movable[random.below(static_cast<int>(movable.size()))];
    const std::span<const int> mates = problem.role_mates(first);
    const int second = mates[random.below(static_cast<int>(mates.size()) - 1)];
    std::swap(p[first], p[second == first ? mates.back() : second]);
  }
}

void SwapSearch::run(const Problem& problem, Index kicks, Random& random, Incumbent& best,
                     Monitor& monitor) {
  const auto movable = static_cast<int>(problem.movable().size());
  placement_.reset(problem, best.permutation());
  placement_.descend(monitor);
  best.offer(placement_.permutation());
  double best_value = placement_.value();
  for (; kicks > 0 && !best.is_perfect(); --kicks) {
    trial_ = best.permutation();
    kick(problem, 1 + movable / 2 + random.below(1 + movable / 2), random, trial_);
    placement_.reset(problem, trial_);
    placement_.descend(monitor);
    const double value = placement_.value();
    // Single precision cannot rank values this close, so the incumbent decides.
    if (value > best_value - 2e-6 * std::abs(best_value) && best.offer(placement_.permutation())) {
      best_value = value;
    }
    monitor.poll(Index{problem.size()} * problem.size());
  }
}

}  // namespace graphmetry
