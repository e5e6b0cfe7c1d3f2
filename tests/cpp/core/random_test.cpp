#include <map>

#include "support.hpp"

namespace graphmetry::testing {
namespace {

TEST(Random, StreamsDependOnTheirKeysAlone) {
  const Random root(7);
  EXPECT_EQ(root.stream(1, 2).next(), Random(7).stream(1, 2).next());
  EXPECT_NE(root.stream(1, 2).next(), root.stream(2, 1).next());
  EXPECT_NE(root.stream(0).next(), root.stream(0, 0).next());
  EXPECT_NE(root.stream(0).next(), Random(8).stream(0).next());
}

TEST(Random, DistributionsHaveTheirMoments) {
  constexpr int kDraws = 100'000;
  Random random(1);
  double normal = 0;
  double squares = 0;
  double exponential = 0;
  for (int i = 0; i < kDraws; ++i) {
    const double value = random.normal();
    normal += value / kDraws;
    squares += value * value / kDraws;
    exponential += random.exponential() / kDraws;
  }
  EXPECT_NEAR(normal, 0, 0.015);
  EXPECT_NEAR(squares, 1, 0.02);
  EXPECT_NEAR(exponential, 1, 0.015);
}

TEST(Random, ShufflesOfNeighbouringStreamsAreUniform) {
  std::map<Permutation, int> counts;
  for (int task = 0; task < 24'000; ++task) {
    Random stream = Random(0).stream(task);
    ++counts[random_permutation(4, stream)];
  }
  ASSERT_EQ(counts.size(), 24);
  for (const auto& [p, count] : counts) EXPECT_NEAR(count, 1000, 130);
}

}  // namespace
}  // namespace graphmetry::testing
