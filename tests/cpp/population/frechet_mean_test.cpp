#include "graphmetry/population/frechet_mean.hpp"

#include <algorithm>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"
#include "graphmetry/population/simulate.hpp"
#include "population/samples.hpp"

namespace graphmetry::testing {
namespace {

TEST(FrechetMean, OfRelabelledCopiesIsTheGraph) {
  Random random(22);
  for (const Kind& kind : all_kinds()) {
    std::vector<GraphArray> copies = {random_graph(kind, 20, random)};
    for (int i = 0; i < 6; ++i) copies.push_back(shuffled(copies[0], random));
    const FrechetMeanResult result = frechet_mean(population_of(copies));
    EXPECT_EQ(result.variance, 0) << kind.name;
    EXPECT_EQ(result.mean.values, copies[0].values);
    EXPECT_EQ(result.mean.roles, copies[0].roles);
    EXPECT_TRUE(result.converged);
  }
}

TEST(FrechetMean, IsTheWeightedAverageUnderItsPermutationsAndItsLossNeverRises) {
  Random random(23);
  for (const Kind& kind : all_kinds()) {
    for (const int count : {1, 3, 17}) {
      SCOPED_TRACE(concat(kind.name, ", ", count));
      const std::vector<GraphArray> graphs =
          random_graphs(kind, count, count == 3 ? 19 : 8, random);
      std::vector<double> weights(count);
      for (double& weight : weights) weight = random.uniform();
      const double total = std::ranges::fold_left(weights, 0.0, std::plus());
      const FrechetMeanResult result =
          frechet_mean(population_of(graphs), {.match = {.node_weight = 2}}, weights);

      std::vector<double> average(result.mean.values.size());
      double variance = 0;
      for (int g = 0; g < count; ++g) {
        const GraphArray laid = permuted(graphs[g], result.permutations[g]);
        for (std::size_t i = 0; i < average.size(); ++i)
          average[i] += weights[g] / total * laid.values[i];
        const double squared =
            plain_squared_distance(result.mean, graphs[g], result.permutations[g], 2);
        ASSERT_NEAR(result.distances[g], std::sqrt(squared), 1e-10 * std::sqrt(squared));
        variance += weights[g] / total * squared;
      }
      for (std::size_t i = 0; i < average.size(); ++i) {
        ASSERT_NEAR(result.mean.values[i], average[i], 1e-11 * (1 + std::sqrt(variance)));
      }
      ASSERT_NEAR(result.variance, variance, 1e-10 * variance);
      ASSERT_TRUE(std::ranges::is_sorted(result.loss_history, std::greater()));
      ASSERT_EQ(result.loss_history.size(), result.n_iter + 1);
      ASSERT_EQ(result.loss_history.back(), result.variance);
      ASSERT_TRUE(std::ranges::is_sorted(result.permutations[0]));
      ASSERT_TRUE(result.converged);
    }
  }
}

TEST(FrechetMean, OfTwoGraphsIsTheirMidpoint) {
  Random random(24);
  for (const Kind& kind : all_kinds()) {
    const std::vector graphs = {random_graph(kind, 7, random), random_graph(kind, 7, random)};
    const double truth = brute_force(graphs[0], graphs[1], 7) / 4;
    EXPECT_NEAR(frechet_mean(population_of(graphs)).variance, truth, 1e-5 * truth) << kind.name;
  }
}

TEST(FrechetMean, ReachesThePlantedLossWithEveryMatcher) {
  for (const auto matcher :
       {MatcherKind::automatic, MatcherKind::exact, MatcherKind::faq, MatcherKind::graduated}) {
    const int nodes = matcher == MatcherKind::exact ? 9 : 24;
    const PlantedPopulation planted =
        planted_population({.n_graphs = 16, .n_nodes = nodes, .noise = 0.2});
    Population aligned;
    for (int g = 0; g < 16; ++g) aligned.add(permuted(planted.graphs[g], planted.permutations[g]));
    const double ideal =
        frechet_mean(aligned, {.match = {.matcher = MatcherKind::identity}}).variance;
    EXPECT_NEAR(ideal, 0.04 * nodes * (nodes - 1) * 15 / 16, 0.15 * ideal);
    EXPECT_LE(frechet_mean(planted.graphs, {.match = {.matcher = matcher}}).variance, 1.01 * ideal)
        << name_of(matcher);
  }
}

TEST(FrechetMean, DependsNeitherOnThreadsNorOnUnitNorOnNodeOrder) {
  Random random(25);
  for (const Kind& kind : {all_kinds()[1], all_kinds()[7]}) {
    std::vector<GraphArray> graphs = random_graphs(kind, 40, 10, random);
    const FrechetMeanResult result =
        frechet_mean(population_of(graphs), {.match = {}, .n_init = 2});
    set_num_threads(1);
    const FrechetMeanResult serial =
        frechet_mean(population_of(graphs), {.match = {}, .n_init = 2});
    set_num_threads(0);
    EXPECT_EQ(serial.mean.values, result.mean.values);
    EXPECT_EQ(serial.permutations, result.permutations);
    for (GraphArray& graph : graphs) graph = scaled(shuffled(graph, random), 1000);
    EXPECT_NEAR(frechet_mean(population_of(graphs), {.match = {}, .n_init = 2}).variance / 1e6,
                result.variance, 1e-9)
        << kind.name;
  }
}

TEST(FrechetMean, KeepsItsDigitsBesideALargeOffset) {
  const FrechetMeanResult result =
      frechet_mean(population_of({path({1e12 + 1}), path({1e12 + 3})}));
  EXPECT_EQ(result.variance, 2);
}

TEST(FrechetMean, ReportsRunningOutOfRoundsAndCanBeCancelled) {
  Random random(26);
  const Population graphs = population_of(random_graphs(all_kinds()[0], 60, 12, random));
  EXPECT_FALSE(frechet_mean(graphs, {.match = {}, .max_iter = 1, .tol = 0}).converged);
  EXPECT_THROW(static_cast<void>(frechet_mean(graphs, {}, {}, [](const auto&) { return false; })),
               Cancelled);
}

TEST(FrechetMean, RefusesBadInputByName) {
  Population graphs(Direction::undirected);
  EXPECT_REJECTS(frechet_mean(graphs), "empty");
  GraphArray bad = path({1, 2});
  graphs.add(bad);
  bad.edge(2, 1) = 3;
  EXPECT_REJECTS(graphs.add(bad),
                 "graph 1 is not undirected: entry (1, 2) differs from entry (2, 1)");
  bad.edge(2, 1) = std::numeric_limits<double>::quiet_NaN();
  bad.node_names = {"a", "b", "c"};
  EXPECT_REJECTS(graphs.add(bad, "final"), R"(graph 1 ("final"): entry ("c", "b") is NaN)");
  EXPECT_REJECTS(graphs.add(GraphArray({3, 2})), "graph 1 has 2 attributes for each edge");
  EXPECT_EQ(graphs.size(), 1);
  EXPECT_REJECTS(frechet_mean(graphs, {}, std::vector{-1.0}), "sample_weight of graph 0 is -1");
  EXPECT_REJECTS(frechet_mean(graphs, {}, std::vector{0.0}), "sums to 0");
  EXPECT_REJECTS(frechet_mean(graphs, {.match = {}, .n_init = 0}), "n_init");
}

}  // namespace
}  // namespace graphmetry::testing
