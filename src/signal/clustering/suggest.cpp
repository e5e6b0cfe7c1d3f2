#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "signal/clustering/embedding.hpp"
#include "signal/clustering/main_part.hpp"
#include "signal/faint_edges.hpp"

namespace graphmetry {
namespace {

/// Gaps among so many eigenvalues are found from those, and later ones from counts.
constexpr int kListed = 40;
constexpr int kMostListedNodes = 1500;
constexpr int kCountOrder = 240;
constexpr double kRegularization = 0.2;
/// Components are the clusters, unless a later gap is this much wider than the one behind them.
constexpr double kClearer = 2;

/// The count in the widest stretch of the spectrum that is nearly empty, or 0.
double count_before_valley(const SparseOperator& matrix, std::uint64_t seed, Monitor& monitor) {
  const auto nodes = static_cast<double>(matrix.size());
  SpectralMoments moments(matrix, 2, std::max(16, usual_probes(matrix.size())), seed);
  moments.set_order(kCountOrder, monitor);
  const double step = moments.width();
  int longest = 2;
  double found = 0;
  for (int place = 1, run = 0; place * step < std::numbers::pi / 2; ++place) {
    const double below = moments.count(place * step);
    const bool empty = below > kListed / 2.0 && below < nodes / 2 &&
                       moments.count((place + 1) * step) - below < 0.01 * below;
    run = empty ? run + 1 : 0;
    if (run >= longest)
      std::tie(longest, found) = std::pair(run, moments.count((place + 1 - run / 2.0) * step));
  }
  return found;
}

}  // namespace

int suggest_n_clusters(const Graph& graph, std::uint64_t random_state, const Progress& progress) {
  graph.require_positive("clustering");
  if (graph.components().count == graph.n_nodes()) return std::min(2, graph.n_nodes());
  Monitor monitor(progress);
  Graph part = main_part(graph, kListed, monitor).graph;
  if (has_faint_nodes(part)) part = with_firmer_edges(part);
  const int n = part.n_nodes();
  const int components = part.components().count;
  if (n < 4 || components >= kListed) return std::max(2, components);
  const bool regularized = components == 1 && has_uneven_degrees(part);
  const RegularizedLaplacian laplacian(part, regularized ? kRegularization : 0, monitor);
  int listed = n / 2;
  if (n > kMostListedNodes) {
    const auto counted = static_cast<int>(
        std::lround(count_before_valley(laplacian.matrix(), random_state, monitor)));
    if (counted > kListed) return counted;
    listed = counted > 0 ? counted + 8 : kListed / 2;
  }
  // Roots, since the eigenvalues of a mesh draw apart as they rise.
  const Vector values =
      laplacian.eigenpairs(std::min(n, std::max(listed, components) + 1), 1e-2, random_state)
          .values;
  const Vector roots = (values.array() - values[0]).max(0).sqrt();
  int best = std::max(2, components);
  double widest = (roots[best] - roots[best - 1]) * (components > 1 ? kClearer : 1);
  for (int k = best + 1; k < roots.size() && values[k - 1] < 1; ++k) {
    if (roots[k] - roots[k - 1] > widest * (1 + 1e-6))
      std::tie(widest, best) = std::pair(roots[k] - roots[k - 1], k);
  }
  return best;
}

int neighbors_for_clustering(const ConstMatrixRef& points, int usual,
                             std::optional<int> n_clusters) {
  constexpr Index kMostCopies = 30;
  const Index rows = points.rows();
  require(rows >= 2, "clustering needs at least 2 points; got ", rows);
  std::vector<std::uint64_t> keys(rows);
  for (Index row = 0; row < rows; ++row) {
    // Adding 0 makes -0 equal to it.
    for (const double value : points.row(row))
      keys[row] = hash_of(keys[row], std::bit_cast<std::uint64_t>(value + 0.0));
  }
  std::ranges::sort(keys);
  const Index distinct = std::ranges::unique(keys).begin() - keys.begin();
  Index count = usual * std::min((rows + distinct / 2) / distinct, kMostCopies);
  if (n_clusters > 0) count = std::min(count, std::max<Index>(2, rows / 2 / *n_clusters));
  return static_cast<int>(std::min(count, rows - 1));
}

}  // namespace graphmetry
