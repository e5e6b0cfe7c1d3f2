#include "learn/kernel/spectrum.hpp"

#include <cmath>

#include "learn/kernel/basis.hpp"

namespace graphmetry {
namespace {

constexpr double kRounding = 1e-13;
/// Standard deviations of a degree's error, below which it means nothing.
constexpr double kSignificant = 2;

Matrix product(const Matrix& left, const Matrix& right, Monitor& monitor) {
  Matrix out(left.rows(), right.cols());
  multiply_tall(left, right, out, monitor);
  return out;
}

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
             : product(map.mixing, inner_products(map.mixing, sums, monitor), monitor);
}

double least_degree(const KernelBasis& basis, const Vector& degrees) {
  const double error =
      basis.sketch == Sketch::fourier ? degrees.norm() / std::sqrt(basis.size()) : 0;
  // A true degree holds the point's own 1.
  return std::max(1.0, kSignificant * error);
}

KernelSpectrum kernel_spectrum(const FeatureMap& map, const ConstMatrixRef& points,
                               KernelOperator form, const ConstMatrixRef& signals,
                               const Vector& means, Monitor& monitor) {
  KernelSpectrum spectrum;
  if (const Vector& scales = map.basis.scales; map.basis.kernel == Kernel::local) {
    spectrum.degrees = (scales.array() > 0).select(scales.cwiseInverse(), 0);
  } else {
    spectrum.degrees = kernel_coefficients(map, basis_sums(map.basis, points, monitor), monitor);
  }
  spectrum.least_degree = least_degree(map.basis, spectrum.degrees);
  const Index size = map.basis.size();
  const Index width = 1 + signals.cols();
  const Matrix totals = sum_basis_blocks(
      map.basis, points, size + 2 * width, size, monitor,
      [&](Index first, MatrixRef values, Matrix& sum) {
        Matrix sides(values.rows(), 2 * width);
        for (Index i = 0; i < values.rows(); ++i) {
          const double degree =
              std::max(spectrum.least_degree, values.row(i).dot(spectrum.degrees));
          const auto [left, right] = sides_of(form, degree, static_cast<double>(points.rows()));
          const double root = std::sqrt(left * right);
          values.row(i) *= root;
          sides(i, 0) = 1 / root;
          sides.row(i).segment(1, width - 1) = (signals.row(first + i) - means.transpose()) / root;
          sides.row(i).tail(width) = right * sides.row(i).head(width);
        }
        add_basis_gram(map.basis, values, sum.topRows(size));
        add_transposed_product(sides, values, sum.bottomRows(2 * width));
      });
  spectrum.sums = totals.middleRows(size, width).transpose();
  spectrum.weighted_sums = totals.bottomRows(width).transpose();

  Matrix gram = totals.topRows(size).selfadjointView<Eigen::Upper>();
  const bool mixed = map.mixing.size() > 0;
  if (mixed) gram = inner_products(map.mixing, product(gram, map.mixing, monitor), monitor);
  const Eigenpairs pairs = symmetric_eigenpairs(std::move(gram));
  const Index rank = (pairs.values.array() > kRounding * pairs.values.maxCoeff()).count();
  spectrum.values = pairs.values.tail(rank).reverse();
  spectrum.vectors = pairs.vectors.rightCols(rank).rowwise().reverse();
  if (mixed) spectrum.vectors = product(map.mixing, spectrum.vectors, monitor);
  return spectrum;
}

}  // namespace graphmetry
