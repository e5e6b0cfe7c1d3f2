#include "graphmetry/signal/sampling.hpp"

#include <algorithm>

#include "core/kmeans.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/generators.hpp"
#include "graphmetry/signal/place_sensors.hpp"
#include "graphmetry/signal/reconstruct.hpp"
#include "graphmetry/signal/spectral_clustering.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

/// Whether two labellings differ only in their names.
bool agree(const std::vector<int>& found, const std::vector<int>& truth, int clusters) {
  std::vector<int> names(clusters, -1);
  for (std::size_t i = 0; i < found.size(); ++i) names[found[i]] = truth[i];
  return compose(names, found) == truth;
}

TEST(Sampling, RecoversABandLimitedSignal) {
  const Graph graph = simulate::sensor(600).graph;
  const Eigenpairs pairs = eigenpairs(graph, 6);
  EXPECT_NEAR(Spectrum(graph).eigenvalue(6), pairs.values[5], 0.25 * pairs.values[5]);
  const Vector shares = sampling_distribution(graph, 6, {{}, CoherenceMethod::estimated});
  EXPECT_LT((shares - sampling_distribution(graph, 6)).lpNorm<1>(), 0.2);
  const std::vector<int> nodes = sample_nodes(shares, 120);
  const Matrix values = pairs.vectors(nodes, Eigen::indexing::all);
  const auto error = [&](const ReconstructOptions& options) {
    return (reconstruct(graph, nodes, values, options).values - pairs.vectors).norm();
  };
  ReconstructOptions options;
  options.distribution = shares;
  EXPECT_LT(error(options), 0.15);
  options.power = 4;
  EXPECT_LT(error(options), 0.02);
  options.power.reset();
  options.k = 6;
  EXPECT_LT(error(options), 1e-6);
}

TEST(PlaceSensors, ExchangesReachTheBestPair) {
  SensorPlacement placed = place_sensors(simulate::path(9).graph, 2);
  std::ranges::sort(placed.nodes);
  EXPECT_EQ(placed.nodes, (std::vector{1, 7}));
  EXPECT_NEAR(placed.total_variance, 47.0 / 6, 1e-12);
  const Matrix ramp = Vector::LinSpaced(9, 0, 8);
  EXPECT_NEAR(
      place_sensors(simulate::path(9).graph, 1, {.existing = {0}, .readings = ramp}).errors[1], 0,
      1e-12);
  EXPECT_TRUE(place_sensors(simulate::grid(80, 80).graph, 3).estimated);
}

TEST(SpectralClustering, EveryMethodFindsClearBlocks) {
  const auto [graph, truth] = simulate::block_model(std::vector(4, 80), 0.4, 0.005);
  for (const ClusteringMethod method : {ClusteringMethod::exact, ClusteringMethod::compressive}) {
    for (const double regularization : {0, 1}) {
      ClusteringOptions options;
      options.n_clusters = 4;
      options.method = method;
      options.regularization = regularization;
      EXPECT_TRUE(agree(spectral_clustering(graph, options).labels, truth, 4));
      options.method = ClusteringMethod::published;
      EXPECT_GT(spectral_clustering(graph, options).modularity, 0.3);
    }
  }
  EXPECT_EQ(suggest_n_clusters(graph), 4);
}

TEST(KMeans, MissesNoneOfManyClusters) {
  Random random(3);
  const auto noise = [&] { return static_cast<float>(random.normal()); };
  const FloatMatrix centres = FloatMatrix::NullaryExpr(60, 16, noise).rowwise().normalized();
  std::vector<int> truth(1200);
  for (int i = 0; i < 1200; ++i) truth[i] = i % 60;
  const FloatMatrix points =
      centres(truth, Eigen::indexing::all) + 0.04F * FloatMatrix::NullaryExpr(1200, 16, noise);
  Monitor monitor;
  EXPECT_TRUE(agree(nearest_rows(points, kmeans(points, 60, 1, random, monitor), monitor).labels,
                    truth, 60));
}

}  // namespace
}  // namespace graphmetry::testing
