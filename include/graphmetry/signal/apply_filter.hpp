#pragma once

#include <span>

#include "graphmetry/signal/filters.hpp"
#include "graphmetry/signal/solve_laplacian.hpp"

// A bank of J filters makes J columns of each signal: column s J + j is filter j of signal s.

namespace graphmetry {

/// The highest order of a polynomial.
inline constexpr int kMaxOrder = 100'000;

enum class FilterMethod {
  automatic,  ///< The cheapest that meets the tolerance. An ideal band is exact up to 2,000 nodes.
  exact,      ///< In the Fourier basis.
  chebyshev,  ///< By a polynomial, at one product with the Laplacian for each order.
  solve,      ///< By the Laplacian solver; for Tikhonov's and Green's filters.
};

struct FilterOptions {
  /// The error's norm is at most this times the signal's, times the root mean square of the
  /// response from 0 to `lambda_max`.
  double tol = 1e-6;
  /// Fixes the polynomial's order instead.
  std::optional<int> order;
  /// Damps the polynomial, so that it neither rings nor leaves the response's range.
  bool jackson = false;
  FilterMethod method = FilterMethod::automatic;
};

template <class T>
struct FilterResultOf : SolutionOf<T> {
  FilterMethod method{};
  std::optional<int> order;
};

using FilterResult = FilterResultOf<double>;

/// g(L) times each signal.
/// @throws std::invalid_argument also if no polynomial meets the tolerance and the graph is too
/// large for the exact method.
[[nodiscard]] FilterResult apply_filter(const Graph& graph, const Filter& filter,
                                        const ConstMatrixRef& signals,
                                        const FilterOptions& options = {},
                                        const Progress& progress = {});

/// In single precision, whose rounding adds about 1e-7 times the order to the error.
[[nodiscard]] FilterResultOf<float> apply_filter(const Graph& graph, const Filter& filter,
                                                 const ConstFloatMatrixRef& signals,
                                                 const FilterOptions& options = {},
                                                 const Progress& progress = {});

enum class Synthesis {
  least_squares,  ///< The signals whose coefficients come closest; this inverts `apply_filter`.
  adjoint,        ///< The sum of g_j(L) times the coefficients of filter j.
};

/// @throws std::invalid_argument also for least squares with a bank that misses part of the
/// spectrum.
[[nodiscard]] FilterResult synthesize(const Graph& graph, const Filter& bank,
                                      const ConstMatrixRef& coefficients,
                                      Synthesis synthesis = Synthesis::least_squares,
                                      const FilterOptions& options = {},
                                      const Progress& progress = {});

/// The filter's responses to a unit impulse at each of the nodes.
[[nodiscard]] FilterResult atoms(const Graph& graph, const Filter& filter,
                                 std::span<const int> nodes, const FilterOptions& options = {},
                                 const Progress& progress = {});

/// The least and greatest sum of the squared responses, on a fine grid from 0 to the largest
/// eigenvalue. They bound the coefficients' energy against the signal's.
[[nodiscard]] Filter::Interval frame_bounds(const Graph& graph, const Filter& bank,
                                            const Progress& progress = {});

}  // namespace graphmetry
