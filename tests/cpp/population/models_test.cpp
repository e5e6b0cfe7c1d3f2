#include <cmath>

#include "graphmetry/learn/neural_regression.hpp"
#include "graphmetry/population/absent_nodes.hpp"
#include "graphmetry/population/aligned_regression.hpp"
#include "graphmetry/population/equivariant_regression.hpp"
#include "graphmetry/population/forecast.hpp"
#include "graphmetry/population/gaussian_process.hpp"
#include "graphmetry/population/generalized_regression.hpp"
#include "population/samples.hpp"

namespace graphmetry::testing {
namespace {

constexpr int kGraphs = 10;

/// The distances are those to the predictions, entry by entry, and the history never rises.
void expect_consistent(const FitSummary& fit, GraphArray like, const Matrix& predictions,
                       const std::vector<GraphArray>& graphs) {
  EXPECT_TRUE(std::ranges::is_sorted(fit.loss_history, std::greater()));
  for (Index g = 0; g < kGraphs; ++g) {
    std::ranges::copy(predictions.row(g), like.values.begin());
    const double squared = plain_squared_distance(like, graphs[g], fit.permutations[g]);
    EXPECT_NEAR(std::pow(fit.distances[g], 2), squared, 1e-5 * (squared + fit.loss));
  }
}

TEST(Models, RegressionsHoldForEveryKindOfGraph) {
  Random random(3);
  const Covariates x{Vector::LinSpaced(kGraphs, -1, 1)};
  NeuralRegressionOptions small;
  small.hidden = {4};
  small.max_epochs = 5;
  const Learner average = [](const auto& /*training*/, const Matrix& responses,
                             const std::vector<Index>& wanted) -> Matrix {
    return responses.colwise().mean().replicate(std::ssize(wanted), 1);
  };
  for (const Kind& kind : all_kinds()) {
    SCOPED_TRACE(kind.name);
    const std::vector<GraphArray> graphs = random_graphs(kind, kGraphs, 5, random);
    const Population population = population_of(graphs);

    const GaussianProcessResult process = gaussian_process_regression(x, population);
    expect_consistent(process, process.intercept, predict(process, features_of(process.basis, x)),
                      graphs);
    EXPECT_GT(relative_variance(process.basis, x).minCoeff(), 0);
    const NeuralRegressionResult network = neural_regression(x, population, small);
    expect_consistent(network, network.intercept, predict(network, features_of(network.basis, x)),
                      graphs);
    const AlignedRegressionResult outside = aligned_regression(average, x, population);
    EXPECT_TRUE(std::ranges::is_sorted(outside.loss_history, std::greater()));

    const PresenceResult present = presence_regression(x, population);
    const PresenceMatches again = match_present(present.model, x, population);
    for (Index g = 0; g < kGraphs; ++g)
      EXPECT_LE(again.distances[g], present.distances[g] * (1 + 1e-6));

    if (kind.is_signed) continue;
    GeneralizedRegressionOptions options;
    options.family = kind.binary ? Family::binary : Family::counts;
    const GeneralizedRegressionResult linked = generalized_regression(x, population, options);
    expect_consistent(linked, linked.intercept,
                      expected_graphs(options.family, linked.intercept.shape, predict(linked, x)),
                      graphs);
  }
}

TEST(Models, RepeatedAndCopiedGraphsAreFoundAgain) {
  Random random(4);
  for (const Kind& kind : all_kinds()) {
    SCOPED_TRACE(kind.name);
    const std::array pair{random_graph(kind, 5, random), random_graph(kind, 5, random)};
    Population series;
    for (int t = 0; t < kGraphs; ++t) series.add(shuffled(pair[t % 2], random));
    const RollingForecast rolling = rolling_forecast(series, {.initial = kGraphs - 1});
    EXPECT_LE(rolling.distances[0], 1e-5 * rolling.last_distances[0]);

    if (kind.roles > 0) continue;
    const Population inputs = population_of(random_graphs(kind, kGraphs, 6, random));
    Population outputs;
    for (const GraphView& graph : inputs.graphs())
      outputs.add(shuffled(scaled(copy_of(graph), 2), random));
    EXPECT_GT(equivariant_regression(inputs, outputs).r2, 0.999);
  }
}

TEST(Models, TheMajorityOfPathsIsAPath) {
  const BinaryMeanResult vote =
      binary_mean(population_of({path({1, 1}), path({1, 1}), path({0, 1})}));
  EXPECT_EQ(vote.mean.values, path({1, 1}).values);
  EXPECT_NEAR(vote.variance, 2.0 / 3, 1e-12);
  EXPECT_REJECTS(binary_mean(population_of({path({1, 2})})), "are 0 or 1");
}

}  // namespace
}  // namespace graphmetry::testing
