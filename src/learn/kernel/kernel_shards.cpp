#include "graphmetry/learn/kernel_shards.hpp"

#include <cmath>

#include "graphmetry/core/error.hpp"
#include "learn/kernel/basis.hpp"
#include "learn/kernel/spectrum.hpp"

namespace graphmetry {

Matrix kernel_sums(const KernelRequest& request, const ConstMatrixRef& points,
                   const ConstMatrixRef& signals, Monitor& monitor) {
  const KernelBasis& basis = request.basis;
  if (basis.size() == 0) {
    check_signals_at(points, signals);
    check_points(points);
    return (signals / request.points).colwise().sum().transpose();
  }
  if (request.degrees.size() == 0) return basis_sums(basis, points, monitor);
  const Index size = basis.size();
  const Index width = 1 + request.means.size();
  require(request.degrees.size() == size && signals.cols() == width - 1,
          "the request does not fit the shard");
  return sum_basis_blocks(
      basis, points, size + 2 * width, size, monitor,
      [&](Index first, MatrixRef values, Matrix& sum) {
        Matrix sides(values.rows(), 2 * width);
        for (Index i = 0; i < values.rows(); ++i) {
          const double degree = std::max(request.least_degree, values.row(i).dot(request.degrees));
          const auto [left, right] = sides_of(request.form, degree, request.points);
          const double root = std::sqrt(left * right);
          values.row(i) *= root;
          sides(i, 0) = 1 / root;
          if (width > 1)
            sides.row(i).segment(1, width - 1) =
                (signals.row(first + i) - request.means.transpose()) / root;
          sides.row(i).tail(width) = right * sides.row(i).head(width);
        }
        add_basis_gram(basis, values, sum.topRows(size));
        add_transposed_product(sides, values, sum.bottomRows(2 * width));
      });
}

PointShards as_shards(const ConstMatrixRef& points, const ConstMatrixRef& signals) {
  // The references may be temporaries, so only where they point is kept.
  const auto view_of = [](const ConstMatrixRef& matrix) {
    return Eigen::Map<const Matrix, 0, Eigen::OuterStride<>>(
        matrix.data(), matrix.rows(), matrix.cols(), Eigen::OuterStride<>(matrix.outerStride()));
  };
  return {points.rows(), points.cols(),
          [all = view_of(points)](const std::vector<int>& rows) -> Matrix {
            return all(rows, Eigen::indexing::all);
          },
          [all = view_of(points), values = view_of(signals)](const KernelRequest& request,
                                                             Monitor& monitor) {
            return kernel_sums(request, all, values, monitor);
          }};
}

}  // namespace graphmetry
