#include "signal/clustering/partition.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/spectral_clustering.hpp"

namespace graphmetry {
namespace {

constexpr int kMostSweeps = 30;
/// A move must gain this part of the node's mean edge, so that chance alone settles no tie.
constexpr double kClearGain = 0.5;

/// For -1 and each cluster, the weight at its nodes and the part of that which stays inside.
struct Volumes {
  Volumes(const Graph& graph, std::span<const int> labels)
      : all(Eigen::ArrayXd::Zero(*std::ranges::max_element(labels) + 2)), inside(all) {
    for (int node = 0; node < graph.n_nodes(); ++node) {
      double total = 0;
      double own = 0;
      graph.weights().for_row(node, [&](int other, double weight) {
        total += other != node ? weight : 0;
        own += other != node && labels[other] == labels[node] ? weight : 0;
      });
      all[labels[node] + 1] += total;
      inside[labels[node] + 1] += own;
    }
  }

  [[nodiscard]] double share_inside() const { return inside.sum() / all.sum(); }
  [[nodiscard]] double share_by_chance() const { return (all / all.sum()).square().sum(); }

  Eigen::ArrayXd all;
  Eigen::ArrayXd inside;
};

/// Modularity at this resolution is the block model's likelihood (Newman). Well separated clusters
/// get a low one, so that a small cluster does not eat into a large one.
double resolution(const Volumes& volumes) {
  const double within = volumes.share_inside() / volumes.share_by_chance();
  const double between = (1 - volumes.share_inside()) / (1 - volumes.share_by_chance());
  if (!(between > 0)) return 0;
  return within > between ? std::min(1.0, (within - between) / std::log(within / between)) : 1;
}

}  // namespace

PartitionQuality partition_quality(const Graph& graph, std::span<const int> labels) {
  graph.require_positive("clustering");
  require(std::ssize(labels) == graph.n_nodes(), "the graph has ", graph.n_nodes(),
          " nodes, but there are ", labels.size(), " labels");
  for (const int label : labels)
    require(label >= -1 && label < graph.n_nodes(), "the label ", label, " is out of range");
  const Volumes volumes(graph, labels);
  return {(volumes.all > 0).select(1 - volumes.inside / volumes.all, 0).sum(),
          volumes.share_inside() - volumes.share_by_chance()};
}

void refine_partition(const Graph& graph, std::vector<int>& labels, int clusters,
                      Monitor& monitor) {
  const SparseMatrix& weights = graph.weights();
  const Volumes start(graph, labels);
  const double chance = resolution(start) / start.all.sum();
  std::vector<double> volumes(clusters);
  std::vector<int> sizes(clusters);
  for (int node = 0; node < graph.n_nodes(); ++node) {
    volumes[labels[node]] += graph.degrees()[node];
    ++sizes[labels[node]];
  }
  std::vector<double> ties(clusters);
  std::vector<char> waiting(graph.n_nodes(), 1);
  monitor.begin("refining the clusters", 0);
  for (int sweep = 0, moves = 1; sweep < kMostSweeps && moves > 0; ++sweep) {
    moves = 0;
    for (int node = 0; node < graph.n_nodes(); ++node) {
      const int own = labels[node];
      if (std::exchange(waiting[node], 0) == 0 || sizes[own] == 1) continue;
      const double degree = graph.degrees()[node];
      weights.for_row(node, [&](int other, double weight) { ties[labels[other]] += weight; });
      int best = own;
      double most = ties[own] - chance * degree * (volumes[own] - degree) +
                    kClearGain * degree / weights.length(node);
      weights.for_row(node, [&](int other, double /*weight*/) {
        const int cluster = labels[other];
        const double gain = std::exchange(ties[cluster], 0) - chance * degree * volumes[cluster];
        if (cluster != own && gain > most + 1e-9 * degree)
          std::tie(most, best) = std::pair(gain, cluster);
      });
      monitor.poll(weights.length(node));
      if (best == own) continue;
      volumes[own] -= degree;
      volumes[best] += degree;
      --sizes[own];
      ++sizes[best];
      labels[node] = best;
      ++moves;
      weights.for_row(node, [&](int other, double /*weight*/) { waiting[other] = 1; });
    }
  }
}

void fill_empty_clusters(const Graph& graph, std::vector<int>& labels, int clusters) {
  std::vector<int> sizes(clusters);
  for (const int label : labels) ++sizes[label];
  for (int empty = 0; empty < clusters; ++empty) {
    if (sizes[empty] > 0) continue;
    const auto largest = static_cast<int>(std::ranges::max_element(sizes) - sizes.begin());
    int loosest = -1;
    for (int node = 0; node < graph.n_nodes(); ++node) {
      if (labels[node] == largest &&
          (loosest < 0 || graph.degrees()[node] < graph.degrees()[loosest]))
        loosest = node;
    }
    labels[loosest] = empty;
    --sizes[largest];
  }
}

}  // namespace graphmetry
