#pragma once

#include <span>

#include "graphmetry/core/progress.hpp"
#include "graphmetry/population/fit.hpp"
#include "graphmetry/population/shards.hpp"

namespace graphmetry {

using FrechetMeanOptions = FitOptions;

struct FrechetMeanResult : FitSummary {
  GraphArray mean;
  double variance = 0;  ///< The mean squared distance to `mean`, which is this model's loss.
};

/// A local minimiser of the weighted mean squared distance to the graphs. See `AlignAndCompute` for
/// the method and its cost.
/// @param sample_weight Empty, or a non-negative weight for each graph.
/// @throws std::invalid_argument for an empty population, or a bad weight or option.
[[nodiscard]] FrechetMeanResult frechet_mean(const AnyPopulation& graphs,
                                             const FrechetMeanOptions& options = {},
                                             std::span<const double> sample_weight = {},
                                             const Progress& progress = {});

}  // namespace graphmetry
