#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"
#include "graphmetry/match/geodesic.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

constexpr MatcherKind kSearching[] = {MatcherKind::automatic, MatcherKind::exact, MatcherKind::faq,
                                      MatcherKind::graduated};

double squared(const MatchResult& result) { return result.distance * result.distance; }

class EachMatcher : public ::testing::TestWithParam<MatcherKind> {
 protected:
  /// Enough to run every part of a matcher, and little enough to be quick.
  MatchOptions options_{.matcher = GetParam(),
                        .effort = GetParam() == MatcherKind::faq ? 2 : 0.002};
  Random random_{13};
};

INSTANTIATE_TEST_SUITE_P(Match, EachMatcher, ::testing::ValuesIn(kSearching),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(EachMatcher, PutsPathsAtDistanceZeroFromTheirCopies) {
  for (const int size : {5, 7, 8}) {
    const GraphArray a = path(std::vector<double>(size - 1, 1.0));
    EXPECT_EQ(distance(a, a, options_), 0);
    const MatchResult result = match(a, shuffled(a, random_), options_);
    EXPECT_EQ(result.distance, 0);
    EXPECT_TRUE(result.optimal);
  }
}

TEST_P(EachMatcher, ReturnsThePermutationThatLaysBOverA) {
  const GraphArray a = path({1, 2});
  EXPECT_EQ(match(a, permuted(a, Permutation{1, 2, 0}), options_).permutation,
            (Permutation{2, 0, 1}));
}

TEST_P(EachMatcher, KeepsFixedPairsInAnyOrder) {
  const GraphArray line = path({1, 1, 1});
  const Permutation p = match(line, line, options_, {.fixed = {{2, 0}, {0, 3}}}).permutation;
  EXPECT_EQ(p[2], 0);
  EXPECT_EQ(p[0], 3);

  GraphArray a({3, 1, 1});
  GraphArray b({3, 1, 1});
  a.node(0) = b.node(2) = 5;
  a.node(2) = b.node(1) = 9;
  EXPECT_EQ(match(a, b, options_, {.fixed = {{1, 0}}}).permutation, (Permutation{2, 0, 1}));
}

TEST_P(EachMatcher, PadsWithNullNodes) {
  options_.effort = 1;
  const MatchResult result = match(path({5}), path({1, 5}), options_);
  EXPECT_NEAR(squared(result), 2, 1e-12);
  EXPECT_EQ(result.unmatched_b, std::vector<int>{0});
  EXPECT_TRUE(result.unmatched_a.empty());

  GraphArray loop({1});
  loop.edge(0, 0) = 1;
  EXPECT_EQ(distance(loop, GraphArray({0}), options_), 1);
  EXPECT_EQ(distance(GraphArray({0}), GraphArray({0}), options_), 0);

  EXPECT_NEAR(squared(match(path({1}), path({-1}), options_)), 8, 1e-12);
  options_.pad_to = 3;
  EXPECT_NEAR(squared(match(path({1}), path({-1}), options_)), 4, 1e-12);
}

TEST_P(EachMatcher, ReportsTheDistanceOfItsPermutationAndIsSymmetric) {
  options_.node_weight = 0.3;
  for (const Kind& kind : all_kinds()) {
    for (const int size : {3, 10, 21, 50}) {
      SCOPED_TRACE(concat(kind.name, " on ", size));
      const GraphArray a = random_graph(kind, size, random_);
      const GraphArray b = random_graph(kind, size - random_.below(3), random_);
      const MatchResult result = match(a, b, options_);
      ASSERT_TRUE(std::ranges::is_permutation(result.permutation, identity_permutation(size)));
      ASSERT_NEAR(plain_squared_distance(a, b, result.permutation, 0.3), squared(result),
                  1e-10 * squared(result));
      ASSERT_EQ(distance(b, a, options_), result.distance);
      ASSERT_LE(result.lower_bound, result.distance);
      ASSERT_EQ(distance(a, shuffled(a, random_), options_), 0);
    }
  }
}

TEST_P(EachMatcher, IsNoWorseThanItsStartOrTheGivenOrder) {
  for (const Kind& kind : all_kinds()) {
    const GraphArray a = random_graph(kind, 19, random_);
    const GraphArray b = random_graph(kind, 17, random_);
    const MatchResult good = match(a, b, {.effort = 0.5});
    EXPECT_LE(match(a, b, options_, {.start = good.permutation}).distance,
              good.distance * (1 + 1e-10));
    GraphArray laid = permuted(b, good.permutation);
    laid.roles = a.roles;
    EXPECT_LE(distance(a, laid, options_), good.distance * (1 + 1e-10));
  }
}

TEST_P(EachMatcher, RecoversANoisyCopy) {
  options_.effort = 1;
  for (const Kind& kind : {all_kinds()[3], all_kinds()[5], all_kinds()[7]}) {
    const GraphArray a = random_graph(kind, 30, random_);
    GraphArray b = a;
    for (double& value : b.values) value += 0.02 * random_.normal();
    const double planted = plain_squared_distance(a, b, identity_permutation(30));
    EXPECT_NEAR(squared(match(a, shuffled(b, random_), options_)), planted, 1e-9) << kind.name;
  }
}

TEST(Match, ExactAndAutoAgreeWithBruteForce) {
  Random random(14);
  for (const Kind& kind : all_kinds()) {
    for (const int size : {1, 2, 3, 4, 5, 5, 6, 6, 6, 7, 8}) {
      SCOPED_TRACE(concat(kind.name, " on ", size));
      const GraphArray a = random_graph(kind, size, random);
      const GraphArray b = random_graph(kind, size - random.below(std::min(size, 3)), random);
      MatchConstraints constraints;
      if (size >= 6 && random.below(2) == 0 && a.view().role(1) == b.view().role(2)) {
        constraints.fixed = {{1, 2}};
      }
      const double truth = brute_force(a, b, size, 2, constraints.fixed);
      for (const MatcherKind matcher : {MatcherKind::exact, MatcherKind::automatic}) {
        const MatchResult result = match(a, b, {.matcher = matcher, .node_weight = 2}, constraints);
        ASSERT_NEAR(squared(result), truth, 1e-10 * truth);
        ASSERT_TRUE(result.optimal);
      }
    }
  }
}

TEST(Match, DependsNeitherOnTheUnitNorOnTheThreads) {
  Random random(15);
  for (const int size : {12, 24, 70, 400}) {
    const Kind& kind = all_kinds()[size > 100 ? 2 : 7];
    const GraphArray a = random_graph(kind, size, random);
    const GraphArray b = random_graph(kind, size, random);
    const MatchOptions options{.effort = size > 100 ? 0.01 : 0.5};
    const Permutation p = match(a, b, options).permutation;
    EXPECT_EQ(match(scaled(a, 1e-3), scaled(b, 1e-3), options).permutation, p) << size;
    set_num_threads(1);
    EXPECT_EQ(match(scaled(a, 7e50), scaled(b, 7e50), options).permutation, p) << size;
    set_num_threads(0);
  }
}

TEST(Match, SeesSmallWeightsBesideHugeOnes) {
  Random random(16);
  for (const int size : {11, 25}) {
    for (const int huge : {0, 1, 2}) {
      GraphArray a = random_graph(all_kinds()[0], size, random);
      if (huge == 0) a.edge(0, 1) = 1e9;
      for (int i = 0; i < size; ++i) {
        if (huge == 1) a.edge(i, i) = 1e9 * (i % 2);
        for (int j = 0; j < size && huge == 2; ++j) a.edge(i, j) += 1e9;
      }
      GraphArray b = a;
      for (double& value : b.values) value += 0.05 * random.normal();
      const double planted = plain_squared_distance(a, b, identity_permutation(size));
      EXPECT_NEAR(squared(match(a, shuffled(b, random))), planted, 1e-9) << size << " " << huge;
    }
  }
}

TEST(Match, PadsEachRoleToItsLargerCount) {
  GraphArray a = path({1, 2});
  GraphArray b = path({1, 2});
  a.roles = {7, 7, -1};
  b.roles = {7, -1, -1};
  const MatchResult result = match(a, b);
  EXPECT_EQ(result.permutation.size(), 4);
  EXPECT_NEAR(squared(result), brute_force(a, b, 4), 1e-12);
  EXPECT_EQ(result.unmatched_a.size(), 1);
  EXPECT_EQ(result.unmatched_b.size(), 1);
}

TEST(Match, IdentityPairsNodesByName) {
  GraphArray a = path({1, 2});
  GraphArray b = path({2, 5});
  a.node_names = {"x", "y", "z"};
  b.node_names = {"z", "y", "w"};
  const MatchResult result = match(a, b, {.matcher = MatcherKind::identity});
  EXPECT_EQ(result.permutation, (Permutation{3, 1, 0, 2}));
  EXPECT_NEAR(squared(result), 2 * (1 + 25), 1e-12);
}

TEST(Match, RefusesWhatCannotBeMet) {
  GraphArray a = path({1, 2});
  GraphArray b = a;
  EXPECT_REJECTS(match(a, b, {}, {.fixed = {{0, 1}, {2, 1}}}), "fixed pair (2, 1) cannot be met");
  EXPECT_REJECTS(match(a, b, {}, {.fixed = {{0, 3}}}), "out of range");
  EXPECT_REJECTS(match(a, b, {}, {.start = {0, 0, 1}}), "0 twice");
  EXPECT_REJECTS(match(a, b, {}, {.start = {0, 1}}), "start has 2 entries");
  EXPECT_REJECTS(match(a, b, {}, {.fixed = {{0, 1}}, .start = {0, 1, 2}}),
                 "against the roles or fixed");
  EXPECT_REJECTS(match(a, b, {.pad_to = 2}), "need 3 nodes");
  EXPECT_REJECTS(match(a, b, {.effort = 0}), "effort");
  EXPECT_REJECTS(match(scaled(a, 1e200), b), "graph a: entry (0, 1) is 1e+200");
  EXPECT_REJECTS(match(scaled(a, 1e-200), scaled(b, 1e-200)), "smaller unit");
  EXPECT_REJECTS(GraphArray({kMaxNodes + 1}), "the limit is 10000");
  a.roles = {0, 0, 1};
  EXPECT_REJECTS(match(a, b), "graph a has roles, but graph b has none");
  b.roles = {0, 1, 1};
  EXPECT_REJECTS(match(a, b, {}, {.fixed = {{1, 1}}}), "different roles");
  EXPECT_REJECTS(match(a, b, {.pad_to = 3}), "for their roles to be met");
  EXPECT_REJECTS(match(a, b, {.matcher = MatcherKind::identity}), "node 1 different roles");
}

TEST(Geodesic, SplitsTheDistanceInProportion) {
  Random random(17);
  const GraphArray a = random_graph(all_kinds()[6], 6, random);
  const GraphArray b = random_graph(all_kinds()[6], 7, random);
  const Geodesic line = geodesic(a, b);
  EXPECT_EQ(distance(point_at(line, 0), a), 0);
  EXPECT_EQ(distance(point_at(line, 1), b), 0);
  EXPECT_NEAR(distance(a, point_at(line, 0.3)), 0.3 * line.match.distance, 1e-12);
  EXPECT_NEAR(distance(b, point_at(line, 0.3)), 0.7 * line.match.distance, 1e-12);
}

}  // namespace
}  // namespace graphmetry::testing
