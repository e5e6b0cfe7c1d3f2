#include "graphmetry/signal/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/checks.hpp"
#include "signal/random_signs.hpp"
#include "signal/spectrum/moments.hpp"

namespace graphmetry {
namespace {

constexpr int kFewestProbes = 64;
constexpr int kMostExactNodes = 1500;
constexpr double kSlack = 0.25;
constexpr Index kBatch = 64;

/// Beyond the null space, whose part is known. Empty if no polynomial can tell the band from the
/// rest.
Vector estimate_squares(const Graph& graph, const NullSpace& null_space, int k,
                        const CoherenceOptions& options, Monitor& monitor) {
  const int n = graph.n_nodes();
  const int probes = options.n_probes.value_or(std::max(kFewestProbes, usual_probes(n)));
  const SparseOperator& matrix = laplacian_operator(graph, monitor);
  // Few probes count many eigenvalues well enough.
  SpectralMoments moments(matrix, lambda_max(graph), std::min(probes, 8 * (1 + 100 / (k + 1))),
                          options.random_state, &null_space);
  const Matrix series =
      moments.resolve([&] { return moments.angle_at(k); }, kSlack, monitor).low_pass(10.0 * n / k);
  if (moments.is_exhausted()) return {};
  Vector squares = Vector::Zero(n);
  for (Index first = 0; first < probes; first += kBatch) {
    Matrix signals = random_signs<double>(n, first, std::min(kBatch, probes - first),
                                          options.random_state, monitor);
    signals -= null_space.project(signals);
    squares += Recurrence{matrix, lambda_max(graph), monitor}
                   .analyze<float>(series, signals.cast<float>())
                   .cast<double>()
                   .rowwise()
                   .squaredNorm();
  }
  return squares * ((k - null_space.dimension()) / squares.sum());
}

}  // namespace

Vector local_coherence(const Graph& graph, int k, const CoherenceOptions& options,
                       const Progress& progress) {
  check_band(graph, k);
  check_probes(options.n_probes);
  const NullSpace null_space(graph);
  const int n = graph.n_nodes();
  if (k == n) return Vector::Ones(n);
  Vector squares = Vector::NullaryExpr(n, [&](Index node) {
    return null_space.vector_of(node) < 0 ? 0 : std::pow(null_space.entry(node), 2);
  });
  // No k of the components come before the others.
  if (k <= null_space.dimension()) return (squares * k / null_space.dimension()).cwiseSqrt();
  const bool cheap = k - null_space.dimension() <= kFewestProbes || n <= kMostExactNodes;
  if (options.method == CoherenceMethod::estimated ||
      (options.method == CoherenceMethod::automatic && !cheap)) {
    Monitor monitor(progress);
    const Vector rest = estimate_squares(graph, null_space, k, options, monitor);
    if (rest.size() > 0) return (squares + rest).cwiseSqrt();
  }
  const EigenpairsOptions exact{.random_state = options.random_state};
  Eigenpairs band = eigenpairs(graph, k, exact, progress);
  // Eigenvalues lost in rounding still span the right band if the next one stands clear of them.
  if (!band.converged) band = eigenpairs(graph, k + 1, exact, progress);
  require(band.converged, "eigenvalues so far below the largest, ", lambda_max(graph),
          ", cannot be told apart; use the normalised Laplacian, or drop the extreme weights");
  return band.vectors.leftCols(k).rowwise().norm();
}

double coherence(const Vector& local, const Vector& distribution) {
  require(local.size() == distribution.size(), "there are ", local.size(), " nodes, but ",
          distribution.size(), " probabilities");
  const Vector shares = checked_distribution(distribution);
  return (local.array() > 0).select(local.array() / shares.array().sqrt(), 0).maxCoeff();
}

Index samples_needed(int k, double coherence, const IsometryOptions& options) {
  require(k >= 1, "k must be positive; got ", k);
  require(options.delta > 0 && options.delta < 1, "delta must be between 0 and 1; got ",
          options.delta);
  require(options.epsilon > 0 && options.epsilon < 1, "epsilon must be between 0 and 1; got ",
          options.epsilon);
  require(coherence >= std::sqrt(k) * (1 - 1e-6), "the coherence is at least the root of k; got ",
          coherence);
  const double needed =
      3 * std::pow(coherence / options.delta, 2) * std::log(2.0 * k / options.epsilon);
  require(needed < 1e18, "no number of samples is enough, since some nodes are hardly ever drawn");
  return static_cast<Index>(std::ceil(needed));
}

std::vector<int> sample_nodes(const Vector& distribution, Index count, bool replace,
                              std::uint64_t random_state) {
  Vector shares = checked_distribution(distribution);
  const Index most = replace ? kMaxSparseSize : (shares.array() > 0).count();
  require(count >= 0 && count <= most, "the number of samples must be from 0 to ", most, "; got ",
          count);
  Random random(random_state);
  if (!replace) {
    // The order in which exponential clocks of these rates ring.
    for (double& share : shares) share = random.exponential() / share;
    Permutation nodes = identity_permutation(static_cast<int>(shares.size()));
    std::ranges::partial_sort(nodes, nodes.begin() + count, {},
                              [&](int node) { return shares[node]; });
    nodes.resize(count);
    return nodes;
  }
  std::partial_sum(shares.begin(), shares.end(), shares.begin());
  std::vector<int> nodes(count);
  for (int& node : nodes) {
    node = static_cast<int>(
        std::ranges::lower_bound(shares, random.uniform() * shares[shares.size() - 1]) -
        shares.begin());
  }
  return nodes;
}

}  // namespace graphmetry
