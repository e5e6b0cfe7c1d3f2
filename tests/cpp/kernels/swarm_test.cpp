#include "kernels/swarm.hpp"

#include "match/swarm_search.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

using kernels::kSwarmSize;
using kernels::Swarm;

int rounded_product(int a, int b) { return (a * b + (1 << 14)) >> 15; }

/// One lane, by plain loops.
std::vector<std::int16_t> fly(const Swarm& swarm, std::vector<std::int16_t> cells,
                              const std::vector<Swarm::Kick>& kicks, unsigned lane, int sweeps) {
  const auto first = [&](int e) -> auto& { return cells[swarm.exchanges[e].first / kSwarmSize]; };
  const auto second = [&](int e) -> auto& { return cells[swarm.exchanges[e].second / kSwarmSize]; };
  const auto exchange = [&](int from) {
    for (int e = from; e < from + swarm.width; ++e) std::swap(first(e), second(e));
  };
  for (const Swarm::Kick& kick : kicks) {
    if (((kick.lanes >> lane) & 1U) != 0) exchange(kick.swap * swarm.width);
  }
  for (; sweeps > 0; --sweeps) {
    for (int from = 0; from < std::ssize(swarm.exchanges); from += swarm.width) {
      int gain = 0;
      for (int e = from; e < from + swarm.width - 1; ++e) {
        gain += rounded_product(swarm.target_differences[e], second(e) - first(e));
      }
      if (gain > 0) exchange(from);
    }
  }
  return cells;
}

TEST(Swarm, EveryLaneDoesWhatPlainLoopsDo) {
  constexpr int kCells = 20;
  on_each_instruction_set([] {
    Random random(6);
    const auto draw = [&] { return static_cast<std::int16_t>(random.below(8000) - 4000); };
    const auto cell = [&] { return static_cast<std::uint16_t>(random.below(kCells) * kSwarmSize); };
    Swarm swarm;
    swarm.width = 7;
    swarm.cells.resize(Index{kCells} * kSwarmSize);
    for (int e = 0; e < 12 * swarm.width; ++e) {
      swarm.exchanges.push_back({cell(), cell()});
      swarm.target_differences.push_back(draw());
    }
    std::vector<std::int16_t> start(kCells);
    std::ranges::generate(start, draw);
    swarm.target.resize(kCells - 3);
    std::ranges::generate(swarm.target, draw);
    std::vector<Swarm::Kick> kicks(9);
    for (Swarm::Kick& kick : kicks)
      kick = {random.below(12), static_cast<std::uint16_t>(random.next())};

    kernels::run_swarm(swarm, start, kicks, 2);
    for (unsigned lane = 0; lane < kSwarmSize; ++lane) {
      const std::vector<std::int16_t> cells = fly(swarm, start, kicks, lane, 2);
      for (int c = 0; c < kCells; ++c) ASSERT_EQ(swarm.cells[c * kSwarmSize + lane], cells[c]);
      EXPECT_EQ(swarm.values[lane],
                std::inner_product(swarm.target.begin(), swarm.target.end(), cells.begin(), 0,
                                   std::plus(), rounded_product));
    }
  });
}

TEST(Swarm, SearchAloneComesWithinItsResolutionOfBruteForce) {
  Random random(7);
  Monitor monitor;
  SwarmSearch search;
  int searched = 0;
  for (const Kind& kind : all_kinds()) {
    const GraphArray a = random_graph(kind, 6, random);
    GraphArray b = random_graph(kind, 6, random);
    b.roles = a.roles;
    const MatchTask task{.target = a, .graph = b, .roles = a.roles};
    Incumbent best(task, 3);
    if (!search.load(task, 3, best.squared_distance())) continue;
    ++searched;
    search.run(20, random, best, monitor);
    EXPECT_LE(plain_squared_distance(a, b, best.permutation(), 3),
              brute_force(a, b, 6, 3) * 1.01 + 1e-3)
        << kind.name;
  }
  EXPECT_GE(searched, 8);
}

}  // namespace
}  // namespace graphmetry::testing
