#include "graphmetry/learn/graph_network.hpp"
#include "graphmetry/learn/kernel_filter.hpp"
#include "graphmetry/learn/kernel_labels.hpp"
#include "graphmetry/learn/learned_features.hpp"
#include "graphmetry/learn/node_network.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

Graph from_pairs(int nodes, const std::vector<std::pair<int, int>>& pairs) {
  SparseEntries edges;
  for (const auto& [source, target] : pairs) edges.add(source, target);
  return Graph::from_edges(nodes, edges.view());
}

/// Even points lie around 0, and odd ones around 10.
Matrix two_blobs(Index count) {
  Random random(3);
  return Matrix::NullaryExpr(count, 2, [&](Index row, Index /*column*/) {
    return 10.0 * static_cast<double>(row % 2) + random.normal();
  });
}

TEST(Networks, OneGcnPropagationIsRightOnEachNewGraph) {
  Network network;
  network.task = Task::regression;
  network.options.hidden = {};
  network.outputs = 1;
  network.scaling.centres = network.target_centres = Vector::Zero(1);
  network.scaling.scales = network.scaling.edge_scales = network.target_scales = Vector::Ones(1);
  network.weights = {FloatMatrix::Ones(1, 1), FloatMatrix::Zero(1, 1)};
  const Matrix impulse = Vector::Unit(3, 0);
  const Matrix on_path =
      predict_nodes(network, {from_pairs(3, {{0, 1}, {1, 2}}), Features(impulse)});
  EXPECT_LT((on_path - Eigen::Vector3d(0.5, 1 / std::sqrt(6), 0)).norm(), 1e-6);
  const AttributedGraph triangle{from_pairs(3, {{0, 1}, {1, 2}, {0, 2}}), Features(impulse)};
  EXPECT_LT((predict_nodes(network, triangle).array() - 1.0 / 3).abs().maxCoeff(), 1e-6);
  network.weights.pop_back();
  EXPECT_REJECTS(predict_nodes(network, triangle), "2 matrices");
}

TEST(Networks, TellPathsFromCliques) {
  Population graphs;
  Targets targets;
  for (int k = 0; k < 40; ++k) {
    graphs.add(
        graph_where(4 + k % 5, [&](int i, int j) { return k % 2 == 0 || std::abs(i - j) == 1; }));
    targets.labels.push_back(k % 2);
  }
  NetworkOptions options = default_network_options(Level::graphs, Task::classification);
  options.max_epochs = 30;
  options.validation_fraction = 0.2;
  const TrainedNetwork trained = train_graph_network(graphs, targets, options);
  const Matrix chances = predict_graphs(trained.network, graphs);
  for (int k = 0; k < 40; ++k) EXPECT_GT(chances(k, k % 2), 0.7);
  EXPECT_REJECTS(predict_nodes(trained.network, {from_pairs(2, {})}), "whole graphs");
}

TEST(Networks, LearnFeaturesThatSetClassesApart) {
  const Matrix points = two_blobs(100);
  std::vector<int> labels(100);
  for (int k = 0; k < 100; ++k) labels[k] = k % 2;
  const Matrix found =
      learned_features(learn_features(Features(points), labels).network, Features(points));
  for (int k = 0; k < 100; ++k) EXPECT_NEAR(found(k, 0) * found(0, 0), k % 2 == 0 ? 1 : -1, 0.3);
}

TEST(Kernels, LandmarksGiveTheKernelOnEachInstructionSet) {
  on_each_instruction_set([] {
    const Matrix points = two_blobs(31);
    for (const Kernel kernel : {Kernel::gaussian, Kernel::laplacian}) {
      const Matrix exact = Matrix::NullaryExpr(31, 31, [&](Index i, Index j) {
        const Eigen::RowVectorXd apart = (points.row(i) - points.row(j)) / 2;
        return std::exp(kernel == Kernel::gaussian ? -apart.squaredNorm() / 2 : -apart.lpNorm<1>());
      });
      for (const Sketch sketch : {Sketch::landmarks, Sketch::fourier}) {
        const Matrix features =
            kernel_features(fit_feature_map(points, {kernel, sketch, 2.0, 4094}), points);
        EXPECT_LT((features * features.transpose() - exact).cwiseAbs().maxCoeff(),
                  sketch == Sketch::fourier ? 0.07 : 1e-5);
      }
    }
  });
}

TEST(Kernels, FilterClusterLabelAndCondenseTwoBlobs) {
  const Matrix points = two_blobs(400);
  std::vector<int> truth(400);
  for (int k = 0; k < 400; ++k) truth[k] = k % 2;
  on_each_instruction_set([&] {
    KernelClusteringOptions options;
    options.n_clusters = 2;
    options.n_features = 31;
    EXPECT_EQ(kernel_clustering(points, options).labels, truth);
  });
  std::vector<int> labels(400, -1);
  labels[0] = 0;
  labels[1] = 1;
  EXPECT_EQ(kernel_labeling(points, labels).labels, truth);

  const KernelOptions wide{.bandwidth = 1.5, .n_features = 64};
  const KernelFiltered filtered = kernel_filter(points, points, filters::heat(30), {wide});
  EXPECT_EQ(filter_at(filtered.model, points, points), filtered.values);
  const Matrix condensed = condense(points, {wide});
  for (int k = 0; k < 400; ++k) {
    EXPECT_NEAR(filtered.values(k, 0), 10 * truth[k], 0.3);
    EXPECT_NEAR(condensed(k, 0), 10 * truth[k], 0.3);
  }
}

}  // namespace
}  // namespace graphmetry::testing
