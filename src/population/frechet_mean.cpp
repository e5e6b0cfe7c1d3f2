#include "graphmetry/population/frechet_mean.hpp"

#include "population/linear_model.hpp"

namespace graphmetry {

FrechetMeanResult frechet_mean(const AnyPopulation& graphs, const FrechetMeanOptions& options,
                               std::span<const double> sample_weight, const Progress& progress) {
  AlignAndCompute loop(graphs, sample_weight, options, progress);
  return fit_mean(loop, options.match.node_weight);
}

}  // namespace graphmetry
