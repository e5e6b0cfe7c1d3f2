#pragma once

#include "graphmetry/learn/kernel_labels.hpp"
#include "learn/kernel/spectrum.hpp"

namespace graphmetry {

[[nodiscard]] inline KernelSpectrum walk_spectrum(const FeatureMap& map,
                                                  const ConstMatrixRef& points, Monitor& monitor) {
  return kernel_spectrum(map, as_shards(points, points.leftCols(0)), KernelOperator::random_walk,
                         {}, monitor);
}

/// The functions `basis * vectors * weights / degree`, for the first of the vectors.
[[nodiscard]] KernelScores scores_from(const KernelBasis& basis, const KernelSpectrum& spectrum,
                                       const Matrix& weights, Monitor& monitor);

}  // namespace graphmetry
