#include "learn/kernel/spectrum.hpp"

#include <cmath>

#include "core/mirrored.hpp"
#include "core/tall_product.hpp"

namespace graphmetry {
namespace {

constexpr double kRounding = 1e-13;
/// Standard deviations of a degree's error, below which it means nothing.
constexpr double kSignificant = 2;

}  // namespace

Sides sides_of(KernelOperator form, double degree, double points) {
  if (form == KernelOperator::normalized) return {1 / std::sqrt(degree), 1 / std::sqrt(degree)};
  return {1 / (form == KernelOperator::random_walk ? degree
               : form == KernelOperator::integral  ? points
                                                   : 1),
          1};
}

Matrix kernel_coefficients(const FeatureMap& map, const Matrix& sums, Monitor& monitor) {
  return map.mixing.size() == 0
             ? sums
             : tall_product(map.mixing, inner_products(map.mixing, sums, monitor), monitor);
}

double least_degree(const KernelBasis& basis, const Vector& degrees) {
  const double error =
      basis.sketch == Sketch::fourier ? degrees.norm() / std::sqrt(basis.size()) : 0;
  // A true degree holds the point's own 1.
  return std::max(1.0, kSignificant * error);
}

Matrix gram_of_features(const FeatureMap& map, const ConstMatrixRef& upper, Monitor& monitor) {
  Matrix gram = mirrored(upper);
  if (map.mixing.size() == 0) return gram;
  return inner_products(map.mixing, tall_product(gram, map.mixing, monitor), monitor);
}

KernelSums sum_operator(const FeatureMap& map, const PointShards& shards, KernelOperator form,
                        const Vector& means, Monitor& monitor) {
  KernelSums found;
  if (const Vector& scales = map.basis.scales; map.basis.kernel == Kernel::local) {
    found.degrees = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  } else {
    found.degrees = kernel_coefficients(map, shards.sum({map.basis}, monitor), monitor);
  }
  found.least_degree = least_degree(map.basis, found.degrees);
  const Index size = map.basis.size();
  const Index width = 1 + means.size();
  const Matrix totals = shards.sum(
      {map.basis, static_cast<double>(shards.rows), found.degrees, found.least_degree, form, means},
      monitor);
  found.sums = totals.middleRows(size, width).transpose();
  found.weighted_sums = totals.bottomRows(width).transpose();
  found.gram = gram_of_features(map, totals.topRows(size), monitor);
  return found;
}

KernelSpectrum kernel_spectrum(const FeatureMap& map, KernelSums sums, Monitor& monitor) {
  KernelSpectrum spectrum{std::move(sums)};
  const Eigenpairs pairs = symmetric_eigenpairs(std::move(spectrum.gram), monitor);
  const Index rank = (pairs.values.array() > kRounding * pairs.values.maxCoeff()).count();
  spectrum.values = pairs.values.tail(rank).reverse();
  spectrum.vectors = pairs.vectors.rightCols(rank).rowwise().reverse();
  if (map.mixing.size() > 0) spectrum.vectors = tall_product(map.mixing, spectrum.vectors, monitor);
  return spectrum;
}

}  // namespace graphmetry
