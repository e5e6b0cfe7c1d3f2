#pragma once

#include "population/entries.hpp"

namespace graphmetry {

inline constexpr double kLeastNoise = 1e-7;

/// The logarithms of a Gaussian kernel's length scales, followed by that of the noise.
using LogScales = Eigen::ArrayXd;

/// Standardised covariates over their length scales.
[[nodiscard]] inline Matrix places_for(const Matrix& standard, const LogScales& scales) {
  return standard * (-scales.head(standard.cols())).exp().matrix().asDiagonal();
}

/// The restricted likelihood of the aligned graphs under a Gaussian process, with the constant
/// and the common scale integrated out. Many graphs are dealt into blocks that count as
/// independent.
class MarginalLikelihood {
 public:
  /// The covariates are standardised.
  MarginalLikelihood(const Matrix& covariates, const AlignedSample& sample);

  /// Minus the log-likelihood for each graph, but for a constant and the number of entries.
  [[nodiscard]] double cost(const LogScales& scales, LogScales* gradient = nullptr) const;

  /// Searches over those of the scales that are NaN in `given`.
  [[nodiscard]] LogScales best_scales(const LogScales& given, const LogScales* start) const;

 private:
  struct Block {
    Matrix covariates;
    Matrix root;    ///< Of the graphs' Gram matrix: that is root * transpose(root).
    Vector noises;  ///< Relative to the usual one.
  };
  struct Parts;

  [[nodiscard]] static Parts evaluate(const Block& block, const LogScales& scales,
                                      bool with_gradient);
  [[nodiscard]] LogScales best_on_grid(const LogScales& given) const;

  std::vector<Block> blocks_;
  Monitor& monitor_;
};

/// Between the rows of two matrices, which are divided by the length scales already.
[[nodiscard]] Matrix gaussian_kernel(const ConstMatrixRef& a, const ConstMatrixRef& b);

}  // namespace graphmetry
