#include <cmath>
#include <numeric>
#include <set>

#include "graphmetry/population/bootstrap.hpp"
#include "graphmetry/population/conformal_set.hpp"
#include "graphmetry/population/cross_validate.hpp"
#include "graphmetry/population/geodesic_pca.hpp"
#include "graphmetry/population/graph_kmeans.hpp"
#include "graphmetry/population/permutation_test.hpp"
#include "graphmetry/population/role_table.hpp"
#include "graphmetry/population/simulate.hpp"
#include "population/arrangements.hpp"
#include "population/samples.hpp"

namespace graphmetry::testing {
namespace {

Covariates covariate_of(const PlantedPopulation& planted) {
  return {Vector::Map(planted.covariate.data(), planted.graphs.size())};
}

TEST(Statistics, HoldForEveryKindOfGraph) {
  Random random(5);
  for (const Kind& kind : all_kinds()) {
    SCOPED_TRACE(kind.name);
    const std::vector<GraphArray> graphs = random_graphs(kind, 14, 6, random);
    const Population population = population_of(graphs);

    const GeodesicPcaResult pca = geodesic_pca(population);
    EXPECT_LE(pca.residuals[0], pca.variance);
    EXPECT_LE(pca.residuals[1], pca.residuals[0]);
    EXPECT_TRUE(std::ranges::is_sorted(pca.loss_history, std::greater()));
    EXPECT_NEAR(project(pca, population_of({shuffled(pca.mean, random)})).scores.norm(), 0,
                1e-7 * std::sqrt(pca.variance));

    const ClusterMeans clusters = graph_kmeans(population);
    const NearestCenters nearest = nearest_center(views_of(clusters.centers), population);
    for (Index g = 0; g < population.size(); ++g) {
      const double squared = plain_squared_distance(clusters.centers[clusters.labels[g]], graphs[g],
                                                    clusters.permutations[g]);
      EXPECT_NEAR(std::sqrt(squared), clusters.distances[g], 1e-9 * std::sqrt(pca.variance));
      EXPECT_LE(nearest.distances[g], clusters.distances[g] + 1e-9 * std::sqrt(pca.variance));
    }

    const auto [model, set] = conformal_set(population, {.alpha = 0.25});
    const GraphView center = model.mean;
    const Population copies =
        population_of({graphs[0], shuffled(graphs[0], random), scaled(graphs[1], 1e6)});
    const Conformity found = conformity(set, {&center, 1}, copies, {}, true);
    EXPECT_EQ(found.scores[0], found.scores[1]);
    for (const Excess& excess : found.outside)
      EXPECT_TRUE(excess.value < excess.lower || excess.value > excess.upper);

    const BootstrapResult spread = bootstrap(population, {.n_resamples = 4});
    EXPECT_EQ(spread.estimate[0].values, frechet_mean(population).mean.values);
    EXPECT_GT(spread.distances.minCoeff(), 0);
  }
}

TEST(Statistics, FindAPlantedEffect) {
  const PlantedPopulation planted =
      planted_population({.n_graphs = 40, .n_nodes = 7, .effect = 0.7});
  const Covariates x = covariate_of(planted);
  EXPECT_EQ(covariate_test(x, planted.graphs, {{}, 99}).pvalue, 0.01);
  EXPECT_GT(cross_validate(x, planted.graphs).r2, 0.2);
  EXPECT_LT(bootstrap(x, planted.graphs, {.n_resamples = 10}).relative_error[1], 0.5);
  EXPECT_LT(conformal_set(x, planted.graphs, {.modulated = false}).set.threshold,
            conformal_set(planted.graphs, {.modulated = false}).set.threshold);
}

TEST(ConformalThreshold, IsTheRightOrderStatistic) {
  std::vector<double> scores(19);
  std::iota(scores.rbegin(), scores.rend(), 1);
  EXPECT_EQ(conformal_threshold(scores, 0.1), 18);
  EXPECT_EQ(conformal_threshold(scores, 0.05), 19);
  EXPECT_EQ(conformal_threshold(scores, 0.35), 13);
  EXPECT_TRUE(std::isinf(conformal_threshold(std::span(scores).last(5), 0.1)));
  EXPECT_REJECTS(conformal_threshold(scores, 0), "alpha");
}

TEST(GroupTest, IsExactForFewGraphs) {
  const GraphArray complete = graph_where(4, [](int /*i*/, int /*j*/) { return true; });
  const GraphArray empty({4});
  const std::vector<int> groups = {0, 0, 0, 1, 1, 1};
  const Population graphs = population_of({complete, complete, complete, empty, empty, empty});
  EXPECT_EQ(group_test(graphs, groups).pvalue, 0.1);
  EXPECT_EQ(group_test(graphs, groups, {}, {.blocks = {0, 1, 2, 0, 1, 2}}).pvalue, 0.25);
  EXPECT_EQ(class_means(graphs, groups).centers[0].values, complete.values);
  EXPECT_REJECTS(group_test(graphs, std::vector{0, 0, 0, 2, 2, 2}), "no graph has 1");
}

TEST(Arrangements, AreAllDifferentAndKeepTheBlocks) {
  const Matrix design{{0}, {1}, {0}, {2}, {5}, {6}, {6}};
  const std::vector<std::vector<Index>> blocks = {{0, 1, 2, 3}, {4, 5, 6}};
  EXPECT_FALSE(Arrangements(design, blocks, 34, Random(0)).are_all());
  const Arrangements all(design, blocks, 35, Random(0));
  std::set<std::vector<double>> seen;
  std::vector<int> rows(7);
  for (Index number = 0; number < all.size(); ++number) {
    all.write(number, rows);
    const Vector dealt = design(rows, 0);
    EXPECT_EQ(dealt.head(4).sum(), 3);
    seen.emplace(dealt.begin(), dealt.end());
  }
  EXPECT_EQ(all.size(), 36);
  EXPECT_EQ(seen.size(), 36);
}

TEST(RoleTable, CountsTheSlots) {
  const RoleTable table = role_table(MatrixOf<int>{{0, 1}, {1, 0}, {0, -1}}, std::vector{0, 1, 0});
  ASSERT_EQ(table.rows.size(), 4);
  EXPECT_EQ(table.rows[0].count, 2);
  EXPECT_NEAR(table.change[1], 0.5, 1e-15);
}

}  // namespace
}  // namespace graphmetry::testing
