#include "graphmetry/signal/estimate_spectrum.hpp"

#include <cmath>
#include <mutex>

#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/checks.hpp"
#include "signal/solver/dominant_system.hpp"
#include "signal/spectrum/moments.hpp"

namespace graphmetry {
namespace {

constexpr int kMostExactNodes = 500;
constexpr int kFewEigenvalues = 32;
constexpr double kSlack = 0.2;
constexpr int kDensityOrder = 200;

}  // namespace

struct Spectrum::State {
  State(Graph given, const SpectrumOptions& options, Monitor&& monitor)
      : graph(std::move(given)),
        null_space(graph),
        moments(laplacian_operator(graph, monitor), lambda_max(graph),
                options.n_probes.value_or(usual_probes(graph.n_nodes())), options.random_state,
                &null_space) {}

  [[nodiscard]] bool is_small() const { return graph.n_nodes() <= kMostExactNodes; }

  Graph graph;
  NullSpace null_space;
  SpectralMoments moments;
  std::mutex mutex;
};

Spectrum::Spectrum(Graph graph, const SpectrumOptions& options) {
  check_probes(options.n_probes);
  state_ = std::make_shared<State>(std::move(graph), options, Monitor());
}

Vector Spectrum::count(const Vector& limits, const Progress& progress) const {
  require(!limits.hasNaN(), "an eigenvalue is NaN");
  const std::lock_guard lock(state_->mutex);
  const Graph& graph = state_->graph;
  const double top = lambda_max(graph);
  SpectralMoments& moments = state_->moments;
  Monitor monitor(progress);
  for (const double limit : limits) {
    if (limit > 0 && limit < top && !state_->is_small())
      moments.resolve([&] { return moments.angle_of(limit); }, kSlack, monitor);
  }
  return limits.unaryExpr([&](double limit) -> double {
    if (limit < 0 || limit >= top) return limit < 0 ? 0 : graph.n_nodes();
    if (limit == 0) return state_->null_space.dimension();
    if (!state_->is_small()) return moments.count(moments.angle_of(limit));
    return static_cast<double>(
        (fourier_basis(graph).values.array() <= limit + 1e-13 * top).count());
  });
}

double Spectrum::eigenvalue(int k, const Progress& progress) const {
  const Graph& graph = state_->graph;
  check_band(graph, k);
  if (k <= state_->null_space.dimension()) return 0;
  if (state_->is_small()) return fourier_basis(graph).values[k - 1];
  if (k == graph.n_nodes()) return largest_eigenvalue(graph, progress);
  const std::lock_guard lock(state_->mutex);
  SpectralMoments& moments = state_->moments;
  Monitor monitor(progress);
  const auto from_eigenvectors = [&] {
    return eigenpairs(graph, k, {.tol = 1e-3}, progress).values[k - 1];
  };
  // The lowest of a mesh lie too close to 0 for a polynomial, but a solver finds them at once.
  if (k - state_->null_space.dimension() <= kFewEigenvalues && is_mesh_like(graph, monitor))
    return from_eigenvectors();
  // The count is halfway through its step there.
  const SoftEdge edge = moments.resolve([&] { return moments.angle_at(k - 0.5); }, kSlack, monitor);
  return moments.is_exhausted() && edge.angle < 8 * edge.width ? from_eigenvectors()
                                                               : moments.eigenvalue_at(edge.angle);
}

Vector Spectrum::density(const Vector& points, const Progress& progress) const {
  require(!points.hasNaN(), "an eigenvalue is NaN");
  const double top = lambda_max(state_->graph);
  require(top > 0, "all eigenvalues of a graph without edges are 0, so they have no density");
  const std::lock_guard lock(state_->mutex);
  SpectralMoments& moments = state_->moments;
  Monitor monitor(progress);
  moments.extend_to(kDensityOrder, monitor);
  const double half = moments.width() / 2;
  return points.unaryExpr([&](double point) {
    if (point < 0 || point > top) return 0.0;
    const double low = moments.angle_of(point) - half;
    const double high = low + 2 * half;
    const double inside = moments.count(high) - (low > 0 ? moments.count(low) : 0);
    return std::max(inside, 0.0) / (moments.eigenvalue_at(high) - moments.eigenvalue_at(low)) /
           state_->graph.n_nodes();
  });
}

}  // namespace graphmetry
