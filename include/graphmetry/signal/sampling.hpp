#pragma once

#include <vector>

#include "graphmetry/signal/estimate_spectrum.hpp"

// Random sampling of signals in the span of the first k eigenvectors, U_k (Puy, Tremblay, Gribonval
// and Vandergheynst).

namespace graphmetry {

enum class CoherenceMethod {
  automatic,  ///< Exact while that takes fewer vectors than an estimate, or the graph is small.
  exact,
  estimated,  ///< From low-pass filtered random signals, by default 64 to 128.
};

struct CoherenceOptions : SpectrumOptions {
  CoherenceMethod method = CoherenceMethod::automatic;
};

/// The norm of each node's row of U_k. Their squares add up to k.
/// @throws std::invalid_argument if rounding hides which eigenvalues are the k smallest.
[[nodiscard]] Vector local_coherence(const Graph& graph, int k,
                                     const CoherenceOptions& options = {},
                                     const Progress& progress = {});

/// The distribution that needs the fewest samples: the squared local coherence over k.
[[nodiscard]] inline Vector sampling_distribution(const Graph& graph, int k,
                                                  const CoherenceOptions& options = {},
                                                  const Progress& progress = {}) {
  return local_coherence(graph, k, options, progress).cwiseAbs2() / k;
}

/// The largest local coherence over the root of the node's probability; at least sqrt(k).
[[nodiscard]] double coherence(const Vector& local, const Vector& distribution);

struct IsometryOptions {
  double delta = 0.5;     ///< The samples keep each signal's energy within this share...
  double epsilon = 0.05;  ///< ...except with this probability.
};

/// (3 / delta^2) coherence^2 ln(2 k / epsilon), rounded up: enough draws with replacement.
[[nodiscard]] Index samples_needed(int k, double coherence, const IsometryOptions& options = {});

/// Independent draws of nodes, or successive ones without replacement.
/// @param distribution Not negative; it need not add up to 1.
[[nodiscard]] std::vector<int> sample_nodes(const Vector& distribution, Index count,
                                            bool replace = true, std::uint64_t random_state = 0);

}  // namespace graphmetry
