#include "graphmetry/population/graph_regression.hpp"

#include <algorithm>

#include "population/samples.hpp"

namespace graphmetry::testing {
namespace {

Covariates random_covariates(int rows, int columns, Random& random) {
  Covariates covariates{Matrix(rows, columns)};
  for (Index i = 0; i < covariates.values.size(); ++i) covariates.values(i) = 3 + random.normal();
  return covariates;
}

TEST(GraphRegression, SolvesTheNormalEquationsUnderItsPermutations) {
  constexpr int kGraphs = 20;
  Random random(27);
  for (const Kind& kind : all_kinds()) {
    const std::vector<GraphArray> graphs = random_graphs(kind, kGraphs, 7, random);
    const int columns = 1 + random.below(6);
    const Covariates covariates = random_covariates(kGraphs, columns, random);
    std::vector<double> weights(kGraphs);
    for (double& weight : weights) weight = random.below(4);
    GraphRegressionOptions options;
    options.ridge = random.below(2) * 5;
    const Population population = population_of(graphs);
    const GraphRegressionResult fit = graph_regression(covariates, population, options, weights);
    const Matrix predictions = predict(fit, covariates);

    double loss = 0;
    const double scale = 1e-9 * (1 + std::sqrt(fit.loss));
    for (Index entry = 0; entry < predictions.cols(); ++entry) {
      std::vector<double> gradient(1 + columns);
      for (int g = 0; g < kGraphs; ++g) {
        const double residual =
            permuted(graphs[g], fit.permutations[g]).values[entry] - predictions(g, entry);
        loss += weights[g] * residual * residual;
        gradient[0] += weights[g] * residual;
        for (int j = 0; j < columns; ++j)
          gradient[1 + j] += weights[g] * residual * covariates.values(g, j);
      }
      ASSERT_NEAR(gradient[0], 0, scale) << kind.name;
      for (int j = 0; j < columns; ++j) {
        ASSERT_NEAR(gradient[1 + j], options.ridge * fit.coef[j].values[entry], scale) << kind.name;
      }
    }
    EXPECT_NEAR(fit.loss, loss / std::ranges::fold_left(weights, 0.0, std::plus()),
                1e-9 * fit.loss);
    EXPECT_TRUE(std::ranges::is_sorted(fit.loss_history, std::greater()));
    EXPECT_EQ(fit.mean_only.variance, frechet_mean(population, options, weights).variance);
    EXPECT_LE(fit.loss_history.front(), fit.mean_only.variance);
    EXPECT_DOUBLE_EQ(fit.r2, 1 - fit.loss / fit.mean_only.variance);
  }
}

TEST(GraphRegression, RecoversANoiselessLineFromShuffledGraphs) {
  Random random(28);
  const GraphArray intercept = random_graph(all_kinds()[3], 9, random);
  const GraphArray slope = random_graph(all_kinds()[3], 9, random);
  Covariates time{Matrix(30, 1)};
  Population graphs;
  for (int g = 0; g < 30; ++g) {
    time.values(g, 0) = 1.7e9 + g;
    GraphArray graph = intercept;
    for (std::size_t i = 0; i < graph.values.size(); ++i)
      graph.values[i] += 0.05 * g * slope.values[i];
    graphs.add(g == 0 ? graph : shuffled(graph, random));
  }
  const GraphRegressionResult fit = graph_regression(time, graphs);
  EXPECT_LT(fit.loss, 1e-20);
  for (std::size_t i = 0; i < slope.values.size(); ++i) {
    EXPECT_NEAR(fit.coef[0].values[i], 0.05 * slope.values[i], 1e-12);
  }
}

TEST(GraphRegression, FitsAGraphThatHasALevelToItself) {
  Random random(29);
  Covariates level{Matrix::Zero(6, 1)};
  level.values(4, 0) = 1;
  const auto fit =
      graph_regression(level, population_of(random_graphs(all_kinds()[0], 6, 8, random)));
  EXPECT_NEAR(fit.distances[4], 0, 1e-12);
  EXPECT_TRUE(fit.converged);
}

TEST(GraphRegression, NamesTheCovariateThatMakesTheDesignDeficient) {
  Random random(30);
  const Population graphs = population_of(random_graphs(all_kinds()[0], 8, 4, random));
  Covariates table = random_covariates(8, 4, random);
  table.names = {"a", "b", "c", "d"};
  table.values.col(3) = 2 * table.values.col(0) - 1e-3 * table.values.col(2);
  EXPECT_REJECTS(graph_regression(table, graphs), R"("d" is a linear combination of "a", "c" and)");
  table.values.col(1).setConstant(0.1);
  EXPECT_REJECTS(graph_regression(table, graphs), R"(rank-deficient: covariate "b" is constant)");
  GraphRegressionOptions ridge;
  ridge.ridge = 0.1;
  const GraphRegressionResult fit = graph_regression(table, graphs, ridge);
  for (const double value : fit.coef[1].values) EXPECT_NEAR(value, 0, 1e-12);
  EXPECT_REJECTS(graph_regression(random_covariates(8, 8, random), graphs), "9 terms");
  EXPECT_REJECTS(graph_regression(random_covariates(7, 1, random), graphs),
                 "7 rows, but there are 8");
}

}  // namespace
}  // namespace graphmetry::testing
