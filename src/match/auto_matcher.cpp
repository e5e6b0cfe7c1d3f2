#include <algorithm>
#include <cmath>
#include <vector>

#include "match/branch_and_bound.hpp"
#include "match/graduated.hpp"
#include "match/matchers.hpp"
#include "match/ranges.hpp"
#include "match/sorted_bound.hpp"
#include "match/swap_search.hpp"
#include "match/swarm_search.hpp"

namespace graphmetry {
namespace {

/// Up to this size a proof takes no longer than a thorough search.
constexpr int kAlwaysProved = 8;
/// Up to this size a proof is often quick for sparse graphs, which swaps find hardest.
constexpr int kProvedIfSparse = 18;
/// Up to this size swaps alone do better than starting from a relaxation.
constexpr int kOnlySwapped = 16;

/// A search for less than this part of a full match stops at an alignment that is locked in place.
constexpr double kBriefWork = 0.2;

// The budgets below are those of one full match at an effort of 1.

constexpr double kProofSteps = 1e9;
constexpr double kSparseProofSteps = 5e6;

double swarm_flights(double size) { return 0.4 * size * size; }

/// A step costs O(n^2), so large graphs get few and rely on the relaxation.
double swap_steps(double size) {
  return std::min({std::max(10 * size * size, 4000.0), 30'000.0, 4e8 / (size * size)});
}

/// A few steps settle what the swarm's 16 bits could not. From about a dozen nodes on, it also
/// misses some optima that a tabu walk finds.
double share_after_swarm(int size) { return std::max(0.02, (size - 11) / 8.0); }

/// One slow cooling, and quenches for about a third of the time that the swaps get.
std::vector<Cooling> thorough_coolings(int size, double work) {
  const double length = std::clamp(std::sqrt(work) * std::min(1.0, size / 60.0), 0.2, 3.0);
  std::vector<Cooling> runs = {slow_cooling(static_cast<int>(60 * length))};
  const double steps_of_a_quench = 900 + 8 * size;
  const double quenches = work * std::max(1.0, 0.3 * swap_steps(size) / steps_of_a_quench);
  for (int run = 0; run < std::lround(std::min(quenches, 100.0)); ++run) {
    runs.push_back(quench(static_cast<int>(std::min(30.0, 60 * length)), run == 0 ? 0.01 : 2.0));
  }
  return runs;
}

/// A caller that returns to the same pair gets a short run of either kind, now and then.
std::vector<Cooling> occasional_cooling(int size, double work, bool warm, Random& random) {
  // The smaller the graph, the better kicks alone get out of a wrong alignment.
  const double chance = 0.4 * work * size * std::min(1.0, std::pow(size / 30.0, 3));
  if (warm && random.uniform() > chance) return {};
  const int steps = std::clamp(size / 8, 8, 40);
  return {random.below(2) == 0 ? slow_cooling(2 * steps) : quench(steps, 0.01)};
}

bool is_sparse(const GraphView& graph) {
  const Index values = graph.shape.edge_values();
  return 3 * (values - std::count(graph.edges, graph.edges + values, 0.0)) <= values;
}

/// Serves both "auto" and "exact", which differ only in how hard they try for a proof.
class AutoMatcher final : public Matcher {
 public:
  explicit AutoMatcher(const MatchOptions& options) : options_(options) {}

  Alignment align(const MatchTask& task, Monitor& monitor) override {
    Incumbent best(task, options_.node_weight);
    if (best.is_optimal()) return best.finish();
    const bool whole = task.share >= 1 && !task.tentative;
    const bool tiny = whole && task.target.shape.nodes <= kAlwaysProved;
    if (whole && !tiny) best.raise_bound(sorted_bound(task, options_.node_weight, monitor));
    if (!best.is_optimal()) {
      search(task, options_.effort * task.share * (tiny ? 0.05 : 1), best, monitor);
    }

    double proof_steps = 0;
    if (tiny || (options_.matcher == MatcherKind::exact && !task.tentative)) {
      proof_steps = kProofSteps;
    } else if (whole && task.target.shape.nodes <= kProvedIfSparse && is_sparse(task.target) &&
               is_sparse(task.graph)) {
      proof_steps = kSparseProofSteps;
    }
    if (proof_steps > 0 && !best.is_optimal()) {
      best.raise_bound(branch_and_bound(task, options_.node_weight, proof_steps * options_.effort,
                                        best, monitor));
    }
    return best.finish();
  }

 private:
  void search(const MatchTask& task, double work, Incumbent& best, Monitor& monitor) {
    Random random(task.seed);
    const int size = task.target.shape.nodes;
    const bool swarmed = swarm_.load(task, options_.node_weight, best.squared_distance());
    if (swarmed) {
      swarm_.run(std::max(1LL, std::llround(swarm_flights(size) * work)), random, best, monitor);
      if (task.tentative || best.is_optimal()) return;
    }
    problem_.load(task, options_.node_weight, monitor);
    if (problem_.movable().empty()) {
      best.raise_bound(best.squared_distance());
      return;
    }
    const bool brief = task.share < 1 && work < kBriefWork;
    if (task.warm || size <= kOnlySwapped) {
      swaps_.polish(problem_, best.permutation(), best, monitor);
      if (brief && swaps_.is_locked(problem_, best)) return best.mark_locked();
    } else if (brief) {
      // With little noise, the signatures nearly settle it.
      const Random stream = random.stream(1);
      swaps_.polish(problem_, graduated_assignment(problem_, quench(2, 0.01), stream, monitor),
                    best, monitor);
      if (swaps_.is_locked(problem_, best)) return best.mark_locked();
    }
    if (size > kOnlySwapped) {
      relax(task.share >= 1 ? thorough_coolings(size, work)
                            : occasional_cooling(size, work, task.warm, random),
            Random(task.seed).stream(0), best, monitor);
    }
    swaps_.run(problem_, swap_steps(size) * work * (swarmed ? share_after_swarm(size) : 1), random,
               best, monitor);
  }

  void relax(const std::vector<Cooling>& runs, const Random& streams, Incumbent& best,
             Monitor& monitor) {
    // Runs share the threads at the sizes that are worth a thread but are not split themselves. The
    // descents come after them, so that both never need their memory at once.
    const int size = problem_.size();
    const int workers = size >= 40 && range_count(size) == 1 ? num_threads() : 1;
    std::vector<Permutation> found(runs.size());
    parallel_for(std::ssize(runs), workers, monitor, [&](Index run, int /*worker*/) {
      found[run] = graduated_assignment(problem_, runs[run], streams.stream(run), monitor);
    });
    for (const Permutation& start : found) {
      if (!best.is_optimal()) swaps_.polish(problem_, start, best, monitor);
    }
  }

  MatchOptions options_;
  Problem problem_;
  SwapSearch swaps_;
  SwarmSearch swarm_;
};

}  // namespace

std::unique_ptr<Matcher> make_auto_matcher(const MatchOptions& options) {
  return std::make_unique<AutoMatcher>(options);
}

}  // namespace graphmetry
