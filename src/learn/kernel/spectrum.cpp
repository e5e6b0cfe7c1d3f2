#include "learn/kernel/spectrum.hpp"

#include <cmath>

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

KernelSpectrum kernel_spectrum(const FeatureMap& map, const PointShards& shards,
                               KernelOperator form, const Vector& means, Monitor& monitor) {
  KernelSpectrum spectrum;
  if (const Vector& scales = map.basis.scales; map.basis.kernel == Kernel::local) {
    spectrum.degrees = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  } else {
    spectrum.degrees = kernel_coefficients(map, shards.sum({map.basis}, monitor), monitor);
  }
  spectrum.least_degree = least_degree(map.basis, spectrum.degrees);
  const Index size = map.basis.size();
  const Index width = 1 + means.size();
  const Matrix totals = shards.sum({map.basis, static_cast<double>(shards.rows), spectrum.degrees,
                                    spectrum.least_degree, form, means},
                                   monitor);
  spectrum.sums = totals.middleRows(size, width).transpose();
  spectrum.weighted_sums = totals.bottomRows(width).transpose();

  Matrix gram = totals.topRows(size).selfadjointView<Eigen::Upper>();
  const bool mixed = map.mixing.size() > 0;
  if (mixed) gram = inner_products(map.mixing, tall_product(gram, map.mixing, monitor), monitor);
  const Eigenpairs pairs = symmetric_eigenpairs(std::move(gram));
  const Index rank = (pairs.values.array() > kRounding * pairs.values.maxCoeff()).count();
  spectrum.values = pairs.values.tail(rank).reverse();
  spectrum.vectors = pairs.vectors.rightCols(rank).rowwise().reverse();
  if (mixed) spectrum.vectors = tall_product(map.mixing, spectrum.vectors, monitor);
  return spectrum;
}

}  // namespace graphmetry
