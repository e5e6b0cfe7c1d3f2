#include "graphmetry/learn/kernel_features.hpp"

#include <cmath>
#include <set>

#include "core/checks.hpp"
#include "core/kmeans.hpp"
#include "core/median.hpp"
#include "core/positive_definite.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/sparse.hpp"
#include "learn/kernel/bandwidth.hpp"
#include "learn/kernel/basis.hpp"
#include "learn/kernel/frequencies.hpp"
#include "learn/kernel/sample.hpp"
#include "learn/kernel/spectrum.hpp"

namespace graphmetry {
namespace {

constexpr double kLandmarkShare = 0.02;
constexpr double kFourierShare = 0.15;
constexpr Index kPointsPerLandmark = 16;
constexpr Index kFewestSampled = 1024;
constexpr Index kFewestLandmarks = 4;
constexpr int kLandmarkRounds = 5;
/// Directions of the landmarks' kernel below this part of the largest would magnify rounding.
constexpr double kLeastEigenvalue = 1e-7;
/// A larger Cholesky factor would keep Ctrl-C waiting.
constexpr Index kMostFactored = 2048;

void validate(const PointShards& points, const KernelOptions& options) {
  require(points.rows > 0 && points.columns > 0, "there must be points with coordinates; got ",
          points.rows, " x ", points.columns);
  require(points.rows <= kMaxSparseSize, "there may be at most ", kMaxSparseSize, " points");
  require(options.n_features >= 1 && options.n_features <= kMaxKernelFeatures,
          "n_features must be from 1 to ", kMaxKernelFeatures, "; got ", options.n_features);
  if (options.bandwidth) check_positive(*options.bandwidth, "bandwidth");
  const bool fourier = options.sketch == Sketch::fourier;
  require(!fourier || options.n_features % 2 == 0,
          "Fourier features come in pairs, so n_features must be even; got ", options.n_features);
  require(
      options.kernel != Kernel::local || (!fourier && !options.bandwidth),
      R"(the kernel "local" has no bandwidth and no Fourier features; choose "gaussian" or "laplacian")");
}

/// The first of each set of rows that are equal in single precision, as k-means sees them.
Matrix distinct_rows(const Matrix& rows) {
  std::set<std::vector<float>> seen;
  std::vector<Index> kept;
  for (Index i = 0; i < rows.rows(); ++i) {
    if (seen.emplace(rows.row(i).begin(), rows.row(i).end()).second) kept.push_back(i);
  }
  return rows(kept, Eigen::indexing::all);
}

Matrix whitening(const KernelBasis& basis, Monitor& monitor) {
  KernelBasis plain = basis;
  plain.centre.setZero();
  plain.bandwidth = 1;
  Matrix kernel = kernel_features({plain}, basis.anchors.transpose(), monitor.for_inner_call());
  // The factor's squared norm bounds the inverse's largest eigenvalue, and a row sum the kernel's.
  // If they show that no direction is to be dropped, it serves at a tenth of the work.
  if (auto factor = kernel.rows() <= kMostFactored ? inverse_factor(kernel) : std::nullopt;
      factor && kLeastEigenvalue * factor->squaredNorm() * kernel.rowwise().sum().maxCoeff() < 1)
    return std::move(*factor);
  const Eigenpairs pairs = symmetric_eigenpairs(std::move(kernel), monitor);
  const Index rank = (pairs.values.array() > kLeastEigenvalue * pairs.values.maxCoeff()).count();
  return pairs.vectors.rightCols(rank) *
         pairs.values.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace

FeatureMap fit_feature_map(const ConstMatrixRef& points, const KernelOptions& options,
                           const Progress& progress) {
  check_points(points);
  return fit_feature_map(as_shards(points, points.leftCols(0)), options, progress);
}

FeatureMap fit_feature_map(const PointShards& points, const KernelOptions& options,
                           const Progress& progress) {
  validate(points, options);
  Monitor monitor(progress);
  const Random random(options.random_state);
  const bool fourier = options.sketch == Sketch::fourier;
  const bool local = options.kernel == Kernel::local;
  Index count = std::min<Index>(options.n_features, points.rows);
  Matrix sample = points.take(
      sample_rows(points.rows, std::max(kFewestSampled, fourier ? 0 : kPointsPerLandmark * count),
                  random.stream(0)));

  KernelBasis basis{options.kernel, options.sketch, 1, Vector(points.columns), {}, {}};
  for (Index c = 0; c < points.columns; ++c)
    basis.centre[c] = median({sample.col(c).begin(), sample.col(c).end()});
  sample.rowwise() -= basis.centre.transpose();
  const double extent = sample.cwiseAbs().maxCoeff();
  require(std::isfinite(extent), "the points are too far apart to subtract; rescale them");
  const double unit = extent > 0 ? extent : 1;
  sample /= unit;
  if (local || options.bandwidth) {
    basis.bandwidth = options.bandwidth.value_or(unit);
  } else {
    basis.bandwidth = unit * bandwidth_holding(fourier ? kFourierShare : kLandmarkShare, sample,
                                               points.rows, options.kernel, monitor);
  }
  if (fourier) {
    basis.anchors = draw_frequencies(options.kernel, points.columns, options.n_features / 2,
                                     random.stream(1), monitor);
    return {basis};
  }

  require(extent < 1e100 * basis.bandwidth, "the bandwidth ", basis.bandwidth,
          " is too small for points that lie ", extent, " apart");
  if (local) {
    // It links two landmarks only through a point between them, which repeated points are not.
    sample = distinct_rows(sample);
    count = std::min(count,
                     std::max((sample.rows() + 1) / 2, std::min(sample.rows(), kFewestLandmarks)));
  }
  if (count < sample.rows())
    sample = spread_centres(sample.cast<float>(), count, kLandmarkRounds, random.stream(1), monitor)
                 .cast<double>();
  basis.anchors = sample.transpose() * (unit / basis.bandwidth);
  if (!local) return {basis, whitening(basis, monitor)};
  basis.scales.setOnes(count);
  const Eigen::ArrayXd loads = points.sum({basis}, monitor);
  basis.scales = (loads > 0).select(loads.rsqrt(), 0);
  return {basis};
}

Matrix kernel_features(const FeatureMap& map, const ConstMatrixRef& points,
                       const Progress& progress) {
  Monitor monitor(progress);
  const bool mixed = map.mixing.size() > 0;
  Matrix features = large_matrix(points.rows(), mixed ? map.mixing.cols() : map.basis.size());
  const auto keep = [&](Index first, const MatrixRef& values) {
    features.middleRows(first, values.rows()) = values;
  };
  if (mixed) {
    for_combinations(map.basis, map.mixing, points, monitor, keep);
  } else {
    for_basis_blocks(map.basis, points, monitor, keep);
  }
  return features;
}

}  // namespace graphmetry
