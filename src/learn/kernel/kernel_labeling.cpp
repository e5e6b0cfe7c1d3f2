#include <Eigen/Cholesky>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "learn/kernel/basis.hpp"
#include "learn/kernel/scores.hpp"

namespace graphmetry {
namespace {

/// Added to the Laplacian, so that constants have a finite variance.
constexpr double kShift = 1e-3;
constexpr double kLeastNoise = 1e-6;
constexpr int kMostClasses = 10'000;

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
  const KernelSpectrum spectrum = walk_spectrum(map, points, monitor);

  const Index size = map.basis.size();
  const Matrix totals = sum_basis_blocks(
      map.basis, points(known, Eigen::all), size + classes, size, monitor,
      [&](Index first, MatrixRef values, Matrix& sum) {
        for (Index i = 0; i < values.rows(); ++i) {
          values.row(i) /= std::max(spectrum.least_degree, values.row(i).dot(spectrum.degrees));
          sum.row(size + labels[known[first + i]]) += values.row(i);
        }
        add_basis_gram(map.basis, values, sum.topRows(size));
      });
  // In these functions the prior is white.
  const Vector sizes = ((1 - spectrum.values.array()).max(0) + kShift).inverse();
  const Matrix functions = spectrum.vectors * sizes.asDiagonal();
  Matrix halfway(size, functions.cols());
  multiply_tall(Matrix(totals.topRows(size).selfadjointView<Eigen::Upper>()), functions, halfway,
                monitor);
  Matrix gram = inner_products(functions, halfway, monitor);
  gram.diagonal().array() += options.noise * gram.trace() / static_cast<double>(known.size());
  const Matrix weights =
      gram.llt().solve(inner_products(functions, totals.bottomRows(classes).transpose(), monitor));

  KernelLabels result{scores_from(map.basis, spectrum, sizes.asDiagonal() * weights, monitor), {}};
  result.labels = labels_at(result.scores, points, progress);
  for (const int point : known) result.labels[point] = labels[point];
  return result;
}

}  // namespace graphmetry
