#include "graphmetry/match/pairwise_distances.hpp"

#include "support.hpp"

namespace graphmetry::testing {
namespace {

TEST(PairwiseDistances, AreThoseOfBruteForceAtTheSharedSize) {
  Random random(20);
  for (const Kind& kind : all_kinds()) {
    std::vector<GraphArray> graphs;
    for (const int size : {2, 2, 3, 0, 4, 6}) graphs.push_back(random_graph(kind, size, random));
    const std::vector<GraphView> views(graphs.begin(), graphs.end());
    const Matrix all = pairwise_distances(views);
    const Matrix part = pairwise_distances(std::span(views).first(2), views);
    ASSERT_EQ(part, all.topRows(2)) << kind.name;
    ASSERT_EQ(all, all.transpose());
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j <= i; ++j) {
        // The shared slots limit how many nodes of each role may go unmatched; brute force does
        // not.
        const double truth = std::sqrt(brute_force(graphs[i], graphs[j], 6));
        if (kind.is_signed && kind.roles > 0) {
          ASSERT_GE(all(i, j), truth * (1 - 1e-10));
        } else {
          ASSERT_NEAR(all(i, j), truth, 1e-10 * truth) << kind.name;
        }
        for (int k = 0; k < 6; ++k) ASSERT_LE(all(i, j), (all(i, k) + all(k, j)) * (1 + 1e-10));
      }
    }
  }
}

TEST(PairwiseDistances, OfLabelledGraphsAreEuclidean) {
  Random random(21);
  std::vector<GraphArray> graphs(70);
  for (GraphArray& graph : graphs)
    graph = random_graph(all_kinds()[6], 3 + random.below(3), random);
  const Matrix all = pairwise_distances(std::vector<GraphView>(graphs.begin(), graphs.end()),
                                        {.matcher = MatcherKind::identity, .node_weight = 4});
  for (int i = 0; i < 70; ++i) {
    for (int j = 0; j < 70; ++j) {
      ASSERT_NEAR(all(i, j) * all(i, j),
                  plain_squared_distance(graphs[i], graphs[j], identity_permutation(5), 4), 1e-10);
    }
  }
}

}  // namespace
}  // namespace graphmetry::testing
