#include <algorithm>
#include <cmath>

#include "match/matchers.hpp"
#include "match/swap_search.hpp"
#include "match/swarm_search.hpp"

namespace graphmetry {
namespace {

class AutoMatcher final : public Matcher {
 public:
  explicit AutoMatcher(const MatchOptions& options) : options_(options) {}

  Alignment align(const MatchTask& task, Monitor& monitor) override {
    Incumbent best(task, options_.node_weight);
    if (best.is_perfect()) return best.finish();
    Random random(task.seed);
    const double work = options_.effort * task.share;
    const bool swarmed = swarm_.load(task, options_.node_weight, best.squared_distance());
    if (swarmed) {
      swarm_.run(std::max(1LL, std::llround(80 * work)), random, best, monitor);
      if (task.tentative) return best.finish();
    }
    problem_.load(task, options_.node_weight);
    if (problem_.movable().empty()) return best.finish(best.squared_distance());
    // A kick costs O(n^3), so large graphs get fewer.
    const double kicks = 400 * std::min(1.0, std::pow(100.0 / problem_.size(), 2));
    search_.run(problem_, std::llround(kicks * work * (swarmed ? 0.04 : 1)), random, best, monitor);
    return best.finish();
  }

 private:
  MatchOptions options_;
  Problem problem_;
  SwapSearch search_;
  SwarmSearch swarm_;
};

}  // namespace

std::unique_ptr<Matcher> make_auto_matcher(const MatchOptions& options) {
  return std::make_unique<AutoMatcher>(options);
}

}  // namespace graphmetry
