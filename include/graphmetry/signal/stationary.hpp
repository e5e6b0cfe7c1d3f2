#pragma once

#include <cstdint>

#include "graphmetry/signal/apply_filter.hpp"

// A signal is stationary if its covariance is a function of the Laplacian, its spectral density
// (Perraudin and Vandergheynst).

namespace graphmetry {

struct DensityOptions {
  /// Gaussian bands, evenly spaced in the Chebyshev angle and so narrowest at the lowest
  /// eigenvalues. By default 24, or more where hubs stretch the spectrum far beyond the typical
  /// eigenvalue.
  std::optional<int> n_bands;
  std::uint64_t random_state = 0;
};

struct SpectralDensity {
  Vector eigenvalues;  ///< The bands' centres.
  Vector density;      ///< The mean energy of an eigenvector in each. An empty band follows its
                       ///< neighbours.
  Vector counts;       ///< About how many eigenvalues each holds.
  double lambda_max{};

  /// A smooth curve through the estimates.
  [[nodiscard]] Filter filter() const;
};

/// From one or more signals, each without its part in the null space (its mean on each component).
/// It takes about 2 n_bands products with the Laplacian, and no eigenvectors.
[[nodiscard]] SpectralDensity estimate_psd(const Graph& graph, const ConstMatrixRef& signals,
                                           const DensityOptions& options = {},
                                           const Progress& progress = {});

/// Gaussian signals of mean 0 whose covariance is psd(L).
[[nodiscard]] Matrix stationary_signals(const Graph& graph, const Filter& psd, int n_signals,
                                        std::uint64_t random_state = 0,
                                        const FilterOptions& options = {},
                                        const Progress& progress = {});

struct WienerOptions : DensityOptions {
  /// Of the signals without their noise. If absent it is estimated, and the signals keep their
  /// means.
  std::optional<Filter> psd;
  /// If absent, it is the signals' density on the upper half of the eigenvalues.
  std::optional<double> noise_variance;
};

struct WienerResult {
  Matrix values;
  double noise_variance{};
};

/// Removes white noise with the filter psd / (psd + noise_variance).
[[nodiscard]] WienerResult wiener_filter(const Graph& graph, const ConstMatrixRef& signals,
                                         const WienerOptions& options = {},
                                         const Progress& progress = {});

}  // namespace graphmetry
