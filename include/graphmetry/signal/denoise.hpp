#pragma once

#include <cstdint>
#include <optional>

#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry {

enum class Penalty {
  /// |x - y|^2 + strength x' L x, over the values that are not NaN. It fills the others.
  tikhonov,
  /// |x - y|^2 / 2 + strength sum of w_ij |x_i - x_j| over the edges. It keeps jumps sharp.
  total_variation,
};

struct DenoiseOptions : SolveOptions {
  Penalty penalty = Penalty::tikhonov;
  /// If absent, one strength is chosen for all signals, by Stein's estimate of the risk.
  std::optional<double> strength;
  std::uint64_t random_state = 0;
};

struct DenoiseResult : Solution {
  double strength{};
};

/// Minimises the chosen objective for each column. Total variation is solved exactly, by a sequence
/// of minimum cuts (Hochbaum; Chambolle and Darbon).
[[nodiscard]] DenoiseResult denoise(const Graph& graph, const ConstMatrixRef& signals,
                                    const DenoiseOptions& options = {},
                                    const Progress& progress = {});

}  // namespace graphmetry
