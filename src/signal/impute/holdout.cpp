#include "signal/impute/holdout.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace graphmetry {
namespace {

constexpr double kHiddenShare = 0.1;
/// More hidden readings than this tell nothing new.
constexpr double kMostHidden = 200'000;

struct Run {
  int node;
  int begin;
  int length;
};

std::vector<Run> runs_of_gaps(const Matrix& readings) {
  std::vector<Run> runs;
  for (int node = 0; node < readings.rows(); ++node) {
    for (int time = 0; time < readings.cols(); ++time) {
      if (!std::isnan(readings(node, time))) continue;
      if (time == 0 || !std::isnan(readings(node, time - 1))) runs.push_back({node, time, 0});
      ++runs.back().length;
    }
  }
  return runs;
}

}  // namespace

Holdout hide_like_gaps(const Matrix& readings, Random random) {
  const auto nodes = static_cast<int>(readings.rows());
  const auto times = static_cast<int>(readings.cols());
  const std::vector<Run> runs = runs_of_gaps(readings);
  const auto missing = static_cast<double>(readings.array().isNaN().count());
  const double present = static_cast<double>(readings.size()) - missing;
  const double goal = std::min(kHiddenShare * present, kMostHidden);
  // Each copy is thinned, so that several are needed and the goal is not overshot by much.
  const double chance =
      std::min(1.0, kHiddenShare * goal / present * static_cast<double>(readings.size()) / missing);
  const double most_copies = 50 + 4 * goal / missing;
  Holdout holdout{readings, 0, 0};
  double hidden = 0;
  for (int copy = 0; hidden < goal && copy < most_copies; ++copy) {
    // Half of the copies stay at their nodes, where neighbours that fail together still do.
    const Index node_shift = random.below(2) == 0 ? 0 : random.below(nodes);
    const Index time_shift = random.below(times);
    const Random lottery(random.next());
    for (const Run& run : runs) {
      // Sensors that never reported are no joint event.
      if (lottery.stream(run.length == times ? -1 - run.node : run.begin).uniform() > chance)
        continue;
      auto series = holdout.readings.row((run.node + node_shift) % nodes);
      // A gap at an end of the table is as hard as half of one twice as long. Half of the copies
      // take that form, since all nodes may lack that end already.
      const bool at_end = run.begin == 0 || run.begin + run.length == times;
      const bool stays = at_end && (copy % 2 == 0 || 4 * run.length > times);
      const Index length = at_end && !stays ? 2 * run.length : run.length;
      Index begin = stays ? run.begin : (run.begin + time_shift) % (times - length + 1);
      // One that is too long for that moves inwards, to the node's last readings.
      if (stays && 4 * run.length > times && series.segment(begin, length).array().isNaN().all()) {
        const Index shift = std::min<Index>(length, (times - length) / 3);
        begin += run.begin == 0 ? shift : -shift;
      }
      auto covered = series.segment(begin, length).array();
      const auto gained = static_cast<double>(length - covered.isNaN().count());
      if (gained == 0 || hidden + gained > present / 2) continue;
      covered.setConstant(std::nan(""));
      hidden += gained;
      ++holdout.outages;
      holdout.longest = std::max(holdout.longest, length);
    }
  }
  return holdout;
}

}  // namespace graphmetry
