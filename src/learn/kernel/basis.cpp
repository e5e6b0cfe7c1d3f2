#include "learn/kernel/basis.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"
#include "kernels/point_features.hpp"
#include "match/flat_rows.hpp"

namespace graphmetry {
namespace {

constexpr Index kBlockPoints = 192;
constexpr Index kMostSums = 16;
/// Numbers in all partial sums together.
constexpr Index kSumValues = Index{1} << 24;
constexpr Index kNearest = 5;
/// In bandwidths. Its square does not overflow.
constexpr double kFarthest = 1e100;

/// Evaluates a basis on one thread.
class Evaluator {
 public:
  Evaluator(const KernelBasis& basis, const ConstMatrixRef& points)
      : basis_(basis),
        points_(points),
        offsets_(basis.anchors.colwise().squaredNorm() / -2),
        values_(kBlockPoints * basis.size()) {}

  Eigen::Map<Matrix> block(Index first) {
    const Index count = std::min(kBlockPoints, points_.rows() - first);
    const Index anchors = basis_.anchors.cols();
    check_points(points_.middleRows(first, count), first);
    scaled_ = ((points_.middleRows(first, count).rowwise() - basis_.centre.transpose()) /
               basis_.bandwidth)
                  .cwiseMin(kFarthest)
                  .cwiseMax(-kFarthest);
    Eigen::Map<Matrix> values(values_.data(), count, basis_.size());
    const bool fourier = basis_.sketch == Sketch::fourier;
    if (fourier || basis_.kernel != Kernel::laplacian)
      combine(scaled_, basis_.anchors, values.leftCols(anchors));
    for (Index i = 0; i < count; ++i) {
      double* row = values.row(i).data();
      if (fourier) {
        kernels::waves(1 / std::sqrt(anchors), anchors, row);
      } else if (basis_.kernel == Kernel::gaussian) {
        kernels::exponentials(offsets_.data(), scaled_.row(i).squaredNorm() / -2, anchors, row);
      } else if (basis_.kernel == Kernel::laplacian) {
        kernels::laplacian_row(scaled_.row(i).data(), scaled_.cols(), basis_.anchors.data(),
                               anchors, row);
      } else {
        weigh_nearest(row, anchors);
      }
    }
    return values;
  }

 private:
  /// The weights fall with the squared distance, to 0 at the first landmark that is left out.
  void weigh_nearest(double* row, Index anchors) const {
    std::array<int, kNearest + 1> places{};
    std::array<double, kNearest + 1> closeness{};
    const Index kept = std::min(kNearest, anchors - 1);
    kernels::largest_sums(row, offsets_.data(), anchors, kept + 1, places.data(), closeness.data());
    std::fill_n(row, anchors, 0);
    double total = 0;
    for (Index k = 0; k < kept; ++k) total += closeness[k] -= closeness[kept];
    if (!(total > 0)) row[places[0]] = basis_.scales[places[0]];
    for (Index k = 0; total > 0 && k < kept; ++k)
      row[places[k]] = basis_.scales[places[k]] * closeness[k] / total;
  }

  const KernelBasis& basis_;
  const ConstMatrixRef& points_;
  Eigen::RowVectorXd offsets_;
  Matrix scaled_;
  Buffer<double> values_;
};

/// Runs `body(part, first, values)` on the blocks of each part in their order.
void in_parts(const KernelBasis& basis, const ConstMatrixRef& points, Index parts, Monitor& monitor,
              const std::function<void(Index, Index, MatrixRef)>& body) {
  require(basis.size() > 0 && basis.anchors.rows() == basis.centre.size() && basis.bandwidth > 0 &&
              (basis.kernel != Kernel::local || basis.scales.size() == basis.size()),
          "the kernel's basis is malformed");
  require(points.cols() == basis.centre.size(), "the model was fitted to points with ",
          basis.centre.size(), " coordinates; got ", points.cols());
  const Index blocks = count_blocks(points.rows(), kBlockPoints);
  const SerialBlas serial;
  monitor.begin("going through the points", points.rows());
  parallel_for(parts, monitor, [&](Index part) {
    Evaluator evaluator(basis, points);
    for (Index block = part * blocks / parts; block < (part + 1) * blocks / parts; ++block) {
      auto values = evaluator.block(block * kBlockPoints);
      body(part, block * kBlockPoints, values);
      monitor.advance(values.rows());
      monitor.poll();
    }
  });
}

}  // namespace

void check_points(const ConstMatrixRef& points, Index first) {
  if (std::isfinite(points.sum())) return;
  for (Index row = 0; row < points.rows(); ++row)
    require(points.row(row).allFinite(), "point ", first + row,
            " has a coordinate that is not finite");
}

void check_signals_at(const ConstMatrixRef& points, const ConstMatrixRef& signals) {
  require(signals.rows() == points.rows(), "there are ", points.rows(),
          " points, but a signal for ", signals.rows());
  for (Index row = 0; row < signals.rows(); ++row)
    require(signals.row(row).allFinite(), "the signal at point ", row,
            " is not finite; fit without that point, and then predict there");
}

void for_basis_blocks(const KernelBasis& basis, const ConstMatrixRef& points, Monitor& monitor,
                      const BasisBlock& body) {
  const Index parts =
      std::min<Index>(count_blocks(points.rows(), kBlockPoints), 4 * Index{num_threads()});
  in_parts(basis, points, parts, monitor,
           [&](Index /*part*/, Index first, const MatrixRef& values) { body(first, values); });
}

Matrix sum_basis_blocks(const KernelBasis& basis, const ConstMatrixRef& points, Index rows,
                        Index columns, Monitor& monitor,
                        const std::function<void(Index, MatrixRef, Matrix&)>& body) {
  const Index worth = std::min({points.rows() / std::max(kBlockPoints, columns), kMostSums,
                                2 + kSumValues / (rows * columns)});
  std::vector<Matrix> sums(std::bit_floor(static_cast<std::size_t>(std::max<Index>(1, worth))));
  for (Matrix& sum : sums) sum.setZero(rows, columns);
  in_parts(
      basis, points, std::ssize(sums), monitor,
      [&](Index part, Index first, const MatrixRef& values) { body(first, values, sums[part]); });
  for (Index part = 1; part < std::ssize(sums); ++part) sums[0] += sums[part];
  return std::move(sums[0]);
}

void for_combinations(const KernelBasis& basis, const Matrix& coefficients,
                      const ConstMatrixRef& points, Monitor& monitor, const BasisBlock& body) {
  require(coefficients.rows() == basis.size(), "the basis has ", basis.size(),
          " functions, but there are coefficients for ", coefficients.rows());
  const Matrix turned = coefficients.transpose();
  for_basis_blocks(basis, points, monitor, [&](Index first, const MatrixRef& values) {
    Matrix combined(values.rows(), turned.rows());
    multiply_by_transposed(values, turned, combined);
    body(first, combined);
  });
}

Vector basis_sums(const KernelBasis& basis, const ConstMatrixRef& points, Monitor& monitor) {
  return sum_basis_blocks(basis, points, 1, basis.size(), monitor,
                          [](Index /*first*/, const MatrixRef& values, Matrix& sum) {
                            for (Index row = 0; row < values.rows(); ++row) sum += values.row(row);
                          })
      .transpose();
}

void add_basis_gram(const KernelBasis& basis, const ConstMatrixRef& values, MatrixRef sum) {
  if (basis.kernel != Kernel::local) return add_upper_gram(values, sum);
  std::vector<int> held(values.cols());
  for (Index row = 0; row < values.rows(); ++row) {
    const double* own = values.row(row).data();
    const Index count = kernels::nonzero_places(own, values.cols(), held.data());
    for (Index a = 0; a < count; ++a) {
      for (Index b = a; b < count; ++b) sum(held[a], held[b]) += own[held[a]] * own[held[b]];
    }
  }
}

}  // namespace graphmetry
