#pragma once

#include <optional>
#include <span>

#include "graphmetry/signal/filters.hpp"
#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry {

enum class Decoder {
  automatic,  ///< Whichever is expected to predict a left-out sample better.
  standard,   ///< Weighted least squares in the first k eigenvectors.
  efficient,  ///< Least squares plus gamma z' g(L) z, without any eigenvector.
};

struct ReconstructOptions {
  std::optional<int> k;  ///< The band of the standard decoder.
  Decoder decoder = Decoder::automatic;
  /// What the nodes were drawn from; empty if uniformly. A sample's weight is one over its
  /// probability.
  Vector distribution = {};
  /// The penalty is g(L) = L^power, from 1 to 8, or else `response`, which must not be negative or
  /// fall. Without either, the better of L and L^2; above 150,000 edges, L.
  std::optional<int> power;
  std::optional<Filter> response;
  std::optional<double> gamma;  ///< Positive; by default from generalised cross-validation.
  double tol = 1e-8;            ///< Roughly, of the result.
  int max_iter = 5000;
  std::uint64_t random_state = 0;
};

struct Reconstruction : Solution {
  Decoder decoder{};
  std::optional<double> gamma = {};
  std::optional<int> power = {};
};

/// Whole signals from their values at some nodes, which may repeat (Puy, Tremblay, Gribonval and
/// Vandergheynst). A component without a sample is NaN.
/// @param values A row for each of `nodes`, and a column for each signal.
/// @throws std::invalid_argument also if the standard decoder is asked for and the samples do not
///   determine the band.
[[nodiscard]] Reconstruction reconstruct(const Graph& graph, std::span<const int> nodes,
                                         const ConstMatrixRef& values,
                                         const ReconstructOptions& options = {},
                                         const Progress& progress = {});

}  // namespace graphmetry
