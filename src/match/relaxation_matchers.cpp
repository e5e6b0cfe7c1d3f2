#include <algorithm>
#include <cmath>

#include "match/faq.hpp"
#include "match/graduated.hpp"
#include "match/incumbent.hpp"
#include "match/matchers.hpp"

namespace graphmetry {
namespace {

/// Runs one published method as it is, without swaps. A part of a run would be of no use, so a
/// smaller share never buys less than an effort of 1 does.
class RelaxationMatcher : public Matcher {
 public:
  explicit RelaxationMatcher(const MatchOptions& options) : options_(options) {}

  Alignment align(const MatchTask& task, Monitor& monitor) final {
    Incumbent best(task, options_.node_weight);
    if (best.is_optimal()) return best.finish();
    problem_.load(task, options_.node_weight, monitor);
    if (problem_.movable().empty()) {
      best.raise_bound(best.squared_distance());
      return best.finish();
    }
    Random random(task.seed);
    search(problem_, task, std::max(std::min(1.0, options_.effort), options_.effort * task.share),
           random, best, monitor);
    return best.finish();
  }

 private:
  virtual void search(const Problem& problem, const MatchTask& task, double work, Random& random,
                      Incumbent& best, Monitor& monitor) const = 0;

  MatchOptions options_;
  Problem problem_;
};

class FaqMatcher final : public RelaxationMatcher {
 public:
  using RelaxationMatcher::RelaxationMatcher;

 private:
  void search(const Problem& problem, const MatchTask& task, double work, Random& random,
              Incumbent& best, Monitor& monitor) const override {
    if (task.warm) best.offer(faq(problem, FaqStart::identity, random, monitor));
    best.offer(faq(problem, FaqStart::barycentre, random, monitor));
    for (Index starts = std::llround(work); starts > 1 && !best.is_optimal(); --starts) {
      best.offer(faq(problem, FaqStart::random, random, monitor));
    }
  }
};

class GraduatedMatcher final : public RelaxationMatcher {
 public:
  using RelaxationMatcher::RelaxationMatcher;

 private:
  void search(const Problem& problem, const MatchTask& /*task*/, double work, Random& random,
              Incumbent& best, Monitor& monitor) const override {
    best.offer(graduated_assignment(problem, slow_cooling(static_cast<int>(std::ceil(60 * work))),
                                    random, monitor));
  }
};

}  // namespace

std::unique_ptr<Matcher> make_faq_matcher(const MatchOptions& options) {
  return std::make_unique<FaqMatcher>(options);
}

std::unique_ptr<Matcher> make_graduated_matcher(const MatchOptions& options) {
  return std::make_unique<GraduatedMatcher>(options);
}

}  // namespace graphmetry
