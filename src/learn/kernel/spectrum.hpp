#pragma once

#include "graphmetry/learn/kernel_shards.hpp"

namespace graphmetry {

/// The sketched operator as diag(left) Z Z' diag(right), where both are powers of the degree.
struct KernelSpectrum {
  double least_degree = 1;
  Vector degrees;        ///< Its coefficients in the basis.
  Vector values;         ///< The eigenvalues of Z' diag(left * right) Z above rounding, falling.
  Matrix vectors;        ///< The coefficients of Z times their vectors.
  Matrix sums;           ///< basis' * signals.
  Matrix weighted_sums;  ///< basis' * diag(right) * signals.
};

struct Sides {
  double left;
  double right;
};

[[nodiscard]] Sides sides_of(KernelOperator form, double degree, double points);

/// The signals are less their `means`, and the constant 1 comes before them.
[[nodiscard]] KernelSpectrum kernel_spectrum(const FeatureMap& map, const PointShards& shards,
                                             KernelOperator form, const Vector& means,
                                             Monitor& monitor);

[[nodiscard]] FeatureMap fit_feature_map(const PointShards& points, const KernelOptions& options,
                                         const Progress& progress);

/// Below this a sketched degree is not to be trusted. `degrees` are its coefficients.
[[nodiscard]] double least_degree(const KernelBasis& basis, const Vector& degrees);

/// The coefficients of K * signals, from basis' * signals.
[[nodiscard]] Matrix kernel_coefficients(const FeatureMap& map, const Matrix& sums,
                                         Monitor& monitor);

}  // namespace graphmetry
