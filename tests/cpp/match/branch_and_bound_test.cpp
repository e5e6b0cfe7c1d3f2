#include "match/branch_and_bound.hpp"

#include "match/sorted_bound.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

// Through `match` the heuristic has nearly always found the optimum already, so the search is also
// tested from an arbitrary start.
TEST(BranchAndBound, FindsTheOptimumUnaidedAndBracketsItOnAnyBudget) {
  Random random(18);
  Monitor monitor;
  int unfinished = 0;
  for (const Kind& kind : all_kinds()) {
    for (const int size : {1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7}) {
      const GraphArray a = random_graph(kind, size, random);
      GraphArray b = permuted(random_graph(kind, size - random.below(size) / 2, random),
                              random_permutation(size, random));
      b.roles = a.roles;
      const double truth = brute_force(a, b, size, 0.7);
      const MatchTask task{.target = a, .graph = b, .roles = a.roles};
      ASSERT_LE(sorted_bound(task, 0.7, monitor), truth * (1 + 1e-10)) << kind.name;
      for (const double steps : {1e3, 4e3, 1e9}) {
        Incumbent best(task, 0.7);
        const double bound = branch_and_bound(task, 0.7, steps, best, monitor);
        ASSERT_LE(bound, truth * (1 + 1e-10)) << kind.name << " on " << size << " in " << steps;
        unfinished += static_cast<int>(bound > 0 && bound < truth * 0.999);
        if (steps < 1e9) continue;
        ASSERT_NEAR(bound, truth, truth * 1e-10) << kind.name;
        ASSERT_NEAR(plain_squared_distance(a, b, best.permutation(), 0.7), truth, truth * 1e-10);
      }
    }
  }
  EXPECT_GT(unfinished, 10);
}

TEST(BranchAndBound, SaysWhenItsBudgetEnded) {
  Random random(19);
  const GraphArray a = random_graph(all_kinds()[0], 25, random);
  const GraphArray b = random_graph(all_kinds()[0], 25, random);
  const MatchResult result = match(a, b, {.matcher = MatcherKind::exact, .effort = 0.001});
  EXPECT_FALSE(result.optimal);
  EXPECT_GT(result.lower_bound, 0);
  EXPECT_LT(result.lower_bound, distance(a, b));
}

}  // namespace
}  // namespace graphmetry::testing
