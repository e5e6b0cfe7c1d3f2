#include <cmath>

#include "core/positive_definite.hpp"
#include "core/tall_product.hpp"
#include "graphmetry/core/error.hpp"
#include "learn/kernel/basis.hpp"
#include "learn/kernel/scores.hpp"

namespace graphmetry {
namespace {

/// Added to the Laplacian, so that constants have a finite variance.
constexpr double kShift = 1e-3;
constexpr double kLeastNoise = 1e-6;
constexpr int kMostClasses = 10'000;

/// The upper triangle of the prior's precision: the square of the walk's shifted Laplacian.
Matrix prior_precision(const KernelBasis& basis, const Matrix& gram, Monitor& monitor) {
  if (basis.kernel == Kernel::local) {
    Matrix square = Matrix::Zero(gram.rows(), gram.cols());
    add_basis_gram(basis, (1 + kShift) * Matrix::Identity(gram.rows(), gram.cols()) - gram, square);
    return square;
  }
  // The sketch of another kernel is no exact walk, and may have eigenvalues above 1.
  const Eigenpairs pairs = symmetric_eigenpairs(gram, monitor);
  const Vector rates = (1 - pairs.values.array()).max(0) + kShift;
  return gram_matrix(rates.asDiagonal() * pairs.vectors.transpose(), monitor);
}

}  // namespace

KernelLabels kernel_labeling(const ConstMatrixRef& points, std::span<const int> labels,
                             const KernelLabelingOptions& options, const Progress& progress) {
  require(std::ssize(labels) == points.rows(), "there are ", points.rows(),
          " points, but labels for ", labels.size());
  require(options.noise >= kLeastNoise && std::isfinite(options.noise),
          "noise must be finite and at least ", kLeastNoise, "; got ", options.noise);
  std::vector<int> known;
  int classes = 0;
  for (int point = 0; point < points.rows(); ++point) {
    require(labels[point] >= -1 && labels[point] < kMostClasses, "there may be at most ",
            kMostClasses, " classes, numbered from 0; point ", point, " has ", labels[point]);
    if (labels[point] >= 0) known.push_back(point);
    classes = std::max(classes, labels[point] + 1);
  }
  require(!known.empty(), "no label is known");
  const FeatureMap map = fit_feature_map(points, options, progress);
  Monitor monitor(progress);
  const KernelSums walk = sum_walk(map, points, monitor);

  const Index size = map.basis.size();
  const Matrix totals = sum_basis_blocks(
      map.basis, points(known, Eigen::indexing::all), size + classes, size, monitor,
      [&](Index first, MatrixRef values, Matrix& sum) {
        for (Index i = 0; i < values.rows(); ++i) {
          values.row(i) /= std::max(walk.least_degree, values.row(i).dot(walk.degrees));
          sum.row(size + labels[known[first + i]]) += values.row(i);
        }
        add_basis_gram(map.basis, values, sum.topRows(size));
      });
  const bool mixed = map.mixing.size() > 0;
  const Matrix seen = gram_of_features(map, totals.topRows(size), monitor);
  const Matrix sums = totals.bottomRows(classes).transpose();
  const Matrix precision = prior_precision(map.basis, walk.gram, monitor);
  // The noise is a part of the prior's mean variance at the known points.
  const double noise = options.noise * invert_positive(precision).cwiseProduct(seen).sum() /
                       static_cast<double>(known.size());
  const Matrix weights = solve_positive(seen + (noise > 0 ? noise : 1) * precision,
                                        mixed ? inner_products(map.mixing, sums, monitor) : sums);

  KernelLabels result{
      scores_from(map.basis, walk, mixed ? tall_product(map.mixing, weights, monitor) : weights),
      {}};
  result.labels = labels_at(result.scores, points, progress);
  for (const int point : known) result.labels[point] = labels[point];
  return result;
}

}  // namespace graphmetry
