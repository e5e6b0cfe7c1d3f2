#include "match/relaxed_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "match/patches.hpp"
#include "match/ranges.hpp"

namespace graphmetry {
namespace {

constexpr int kQuenchSteps = 30;
/// Ends that score alike are the same if they agree on this part of the nodes; twins may differ.
constexpr double kSameEnd = 0.9;
/// Smaller graphs have so few good local optima that two runs often meet in a wrong one.
constexpr int kFewestToConfirm = 40;
/// Above this size a run is dear, and patches are tried only where they show.
constexpr int kMostNodesToTry = 256;
constexpr int kMostPatchRounds = 20;
/// A round that takes less than this part off the squared distance has not helped.
constexpr double kWorthwhile = 0.005;

constexpr Cooling spreading(int steps) { return {steps, 2.5, 20, 0}; }

}  // namespace

void RelaxedSearch::run(std::span<Permutation> found,
                        const std::function<Permutation(Index)>& relax) {
  // Runs share the threads at the sizes that are worth a thread but are not split themselves. The
  // descents come after them, so that both never need their memory at once.
  const int size = problem.size();
  const int workers = size >= 40 && range_count(size) == 1 ? num_threads() : 1;
  parallel_for(std::ssize(found), workers, monitor,
               [&](Index k, int /*worker*/) { found[k] = relax(k); });
  for (Permutation& p : found) {
    if (!best.is_optimal()) std::ranges::copy(swaps.polish(problem, p, best, monitor), p.begin());
  }
}

bool RelaxedSearch::is_incumbent(const Permutation& p) const {
  const int same = std::transform_reduce(p.begin(), p.end(), best.permutation().begin(), 0,
                                         std::plus(), [](int a, int b) { return a == b ? 1 : 0; });
  if (same < kSameEnd * problem.size()) return false;
  const double value = problem.value(best.permutation());
  return std::abs(problem.value(p) - value) <= 1e-6 * std::abs(value);
}

bool RelaxedSearch::from_signatures(double steps) {
  const int size = problem.size();
  const auto length =
      static_cast<int>(60 * std::clamp(std::sqrt(work) * std::min(1.0, size / 60.0), 0.2, 3.0));
  const auto cooling_of = [&](Index number) {
    return number == 0 ? slow_cooling(length)
                       : quench(std::min(kQuenchSteps, length), number == 1 ? 0.01 : 2.0);
  };
  const double quenches = std::max(work, steps / (900 + 8 * size));
  const Index count = 1 + std::lround(std::min(quenches, 100.0));
  std::vector<Permutation> found;
  for (Index first = 0; first < count && !best.is_optimal(); first = std::ssize(found)) {
    found.resize(std::min(count, std::max<Index>(2, 2 * first)));
    run(std::span(found).subspan(first), [&](Index k) {
      return graduated_assignment(problem, cooling_of(first + k), streams.stream(first + k),
                                  monitor);
    });
    const auto agreeing =
        std::ranges::count_if(found, [&](const Permutation& p) { return is_incumbent(p); });
    if (size >= kFewestToConfirm && static_cast<double>(agreeing) >= 2 * std::max(1.0, work))
      return true;
  }
  return false;
}

void RelaxedSearch::from_patches() {
  const int size = problem.size();
  const bool cheap = size <= kMostNodesToTry;
  const double patience = work * std::clamp(600.0 / size, 1.0, 6.0);
  // Every other run goes on from the last of its kind, however bad, which gets it to other places.
  std::array<Permutation, 2> ends{best.permutation(), {}};
  for (int round = 0, stale = 0; round < kMostPatchRounds * work && stale < patience; ++round) {
    if (best.is_optimal() || problem.views().empty()) return;
    const std::array starts{ends[0], best.permutation()};
    const LocalFit of_best(problem, starts[1], monitor);
    if ((!cheap || round > 0) && !of_best.is_patchy()) return;
    const double before = best.squared_distance();
    run(ends, [&](Index k) {
      Random random = streams.stream(-1, 2 * Index{round} + k);
      const LocalFit fit = k == 1 ? of_best : LocalFit(problem, starts[k], monitor);
      return graduated_assignment(problem, spreading(kQuenchSteps), starts[k],
                                  fit.draw_patch(random, monitor), monitor);
    });
    stale = best.squared_distance() < (1 - kWorthwhile) * before ? 0 : stale + 1;
  }
}

void RelaxedSearch::occasionally(bool warm, Random& random) {
  const int size = problem.size();
  // The smaller the graph, the better kicks alone get out of a wrong alignment.
  const double chance = 0.4 * work * size * std::min(1.0, std::pow(size / 30.0, 3));
  if (warm && random.uniform() > chance) return;
  const int steps = std::clamp(size / 8, 8, 40);
  const Cooling cooling = random.below(2) == 0 ? slow_cooling(2 * steps) : quench(steps, 0.01);
  Permutation found;
  run({&found, 1}, [&](Index /*k*/) {
    return graduated_assignment(problem, cooling, streams.stream(0), monitor);
  });
  if (best.is_optimal() || problem.views().empty()) return;
  const LocalFit fit(problem, best.permutation(), monitor);
  if (!fit.is_patchy()) return;
  if (!warm && size >= kFewestToConfirm) {
    // Graphs that come in patches would make a blurred mean, from which none can recover.
    RelaxedSearch{problem, swaps, best, monitor, 1, streams}.from_patches();
    return;
  }
  run({&found, 1}, [&](Index /*k*/) {
    return graduated_assignment(problem, spreading(steps), best.permutation(),
                                fit.draw_patch(random, monitor), monitor);
  });
}

}  // namespace graphmetry
