#include "signal/clustering/embedding.hpp"

#include <algorithm>
#include <cmath>

#include "core/blocks.hpp"
#include "core/kmeans.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/sampling.hpp"
#include "signal/graph_cache.hpp"
#include "signal/random_signs.hpp"
#include "signal/spectrum/block_iteration.hpp"

namespace graphmetry {
namespace {

/// Clusters do not need a sharp edge between the eigenvectors that are kept and the others.
constexpr double kSlack = 1;
/// An embedding need not be converged to be useful, where its last eigenvalues lie close together.
constexpr int kMostRounds = 60;
/// Points that k-means sees, for each cluster and at least.
constexpr Index kPointsPerCluster = 100;
constexpr Index kFewestPoints = 10'000;

/// D + ground - W.
SparseMatrix grounded_laplacian(const Graph& graph, double ground, Monitor& monitor) {
  const SparseMatrix& weights = graph.weights();
  Buffer<int> lengths(graph.n_nodes());
  for (int node = 0; node < graph.n_nodes(); ++node) lengths[node] = weights.length(node) + 1;
  SparseMatrix matrix = with_row_lengths(lengths);
  parallel_rows(graph.n_nodes(), monitor, [&](int node) {
    int place = matrix.starts[node];
    matrix.columns[place] = node;
    matrix.values[place] = graph.degrees()[node] + ground;
    weights.for_row(node, [&](int other, double weight) {
      matrix.columns[++place] = other;
      matrix.values[place] = -weight;
    });
  });
  return matrix;
}

}  // namespace

RegularizedLaplacian::RegularizedLaplacian(const Graph& graph, double regularization,
                                           Monitor& monitor)
    : graph_(graph),
      monitor_(monitor),
      ground_(regularization * graph.degrees().mean()),
      scales_((graph.degrees().array() + ground_).sqrt()),
      matrix_(grounded_laplacian(graph, ground_, monitor), local_order(graph, monitor), monitor,
              scales_.cwiseInverse()) {}

Matrix RegularizedLaplacian::null_vectors() const {
  const Components& components = graph_.components();
  Matrix vectors = Matrix::Zero(graph_.n_nodes(), ground_ > 0 ? 0 : components.count);
  for (int node = 0; vectors.size() > 0 && node < graph_.n_nodes(); ++node)
    vectors(node, components.labels[node]) = scales_[node];
  for (Index c = 0; c < vectors.cols(); ++c) vectors.col(c).stableNormalize();
  return vectors;
}

Eigenpairs RegularizedLaplacian::eigenpairs(int count, double tol, std::uint64_t seed) const {
  const int n = graph_.n_nodes();
  const Permutation& order = local_order(graph_, monitor_);
  if (prefers_full_basis(n, count)) {
    require(n <= kMaxDenseNodes, count, " eigenvectors of ", n,
            R"( nodes are too many; choose the method "compressive")");
    Matrix dense(n, n);
    matrix_.step({}, Matrix::Identity(n, n), dense, monitor_);
    const Eigenpairs all = symmetric_eigenpairs(std::move(dense), monitor_);
    return {all.values.head(count), all.vectors(inverse(order), Eigen::seqN(0, count))};
  }
  check_basis_size(n, count);
  const Matrix nulls = null_vectors();
  const Index known = std::min<Index>(count, nulls.cols());
  Eigenpairs pairs{Vector::Zero(count), Matrix(n, count)};
  pairs.vectors.leftCols(known) = nulls.leftCols(known);
  if (known == count) return pairs;
  const Eigenpairs rest =
      smallest_eigenpairs({graph_, matrix_, 2, scales_, ground_, nulls},
                          count - static_cast<int>(known), {tol, kMostRounds, seed}, monitor_);
  pairs.values.tail(count - known) = rest.values;
  pairs.vectors.rightCols(count - known) = rest.vectors;
  return pairs;
}

FloatMatrix RegularizedLaplacian::filtered_signals(int k, int count, std::uint64_t seed) const {
  const int n = graph_.n_nodes();
  const int probes = k >= 50 ? 4 : std::min(32, usual_probes(n));
  SpectralMoments moments(matrix_, 2, probes, seed);
  // A count that falls short by chance must not carry the edge across a gap, into the bulk.
  const double surely = std::max(0.7 * k, k - 2.5 * std::sqrt(2.0 * k / probes));
  SoftEdge edge = moments.resolve([&] { return moments.angle_at(surely); }, kSlack, monitor_);
  edge.angle = std::min(moments.angle_at(k), edge.angle + edge.width);
  const Matrix series = edge.low_pass(static_cast<double>(n) / k);
  return Recurrence{matrix_, 2, monitor_}.analyze<float>(
      series, random_signs<float>(n, 0, count, seed, monitor_));
}

std::vector<int> cluster_directions(FloatMatrix rows, const ClusteringOptions& options,
                                    Monitor& monitor) {
  const Vector squares = normalize_rows(rows, monitor);
  return cluster_rows(rows, squares, options, monitor);
}

std::vector<int> cluster_rows(const FloatMatrix& rows, const Vector& squares,
                              const ClusteringOptions& options, Monitor& monitor) {
  const int k = options.n_clusters;
  const Index count = std::min(rows.rows(), std::max(kFewestPoints, kPointsPerCluster * k));
  FloatMatrix sample;
  if (count < rows.rows()) {
    // Each cluster has about the same squared length in all, so that small ones are not missed.
    const Vector chances = squares.array() + squares.mean() + 1e-60;
    sample = rows(sample_nodes(chances, count, false, options.random_state), Eigen::indexing::all);
  }
  monitor.begin("finding the clusters", 0);
  const FloatMatrix& seen = count < rows.rows() ? sample : rows;
  const FloatMatrix centres = kmeans(seen, k, affordable_starts(seen, k, options.n_init),
                                     Random(options.random_state), monitor);
  return nearest_rows(rows, centres, monitor).labels;
}

}  // namespace graphmetry
