#include <algorithm>
#include <cmath>

#include "core/kmeans.hpp"
#include "core/renumber.hpp"
#include "core/tall_product.hpp"
#include "graphmetry/core/error.hpp"
#include "learn/kernel/basis.hpp"
#include "learn/kernel/sample.hpp"
#include "learn/kernel/scores.hpp"

namespace graphmetry {
namespace {

constexpr Index kSampled = 20'000;
constexpr int kMostRounds = 30;
/// The diffusion's time, times an eigenvalue well past those of the clusters.
constexpr double kTime = 1.5;
constexpr double kLeastHeat = 1e-2;
constexpr double kLeastRate = 1e-8;

/// The random walk's eigenfunctions at a sample of the points, orthonormal under their degrees.
struct Functions {
  Matrix values;
  Vector degrees;
};

struct Partition {
  Matrix weights;    ///< Of the functions in each cluster's score.
  double stays = 0;  ///< The shares of the clusters that diffusion keeps in them, added up.
};

/// Diffuses each cluster and gives each point to the strongest, for as long as none is emptied.
Partition settle(const Functions& functions, const Vector& heat, std::vector<int> labels,
                 int clusters, Monitor& monitor) {
  Partition last;
  Matrix scores(functions.values.rows(), clusters);
  for (int round = 0, moved = 1; round < kMostRounds && moved > 0; ++round) {
    Matrix sums = Matrix::Zero(clusters, heat.size());
    Eigen::ArrayXd volumes = Eigen::ArrayXd::Zero(clusters);
    for (Index i = 0; i < scores.rows(); ++i) {
      sums.row(labels[i]) += functions.degrees[i] * functions.values.row(i);
      volumes[labels[i]] += functions.degrees[i];
    }
    const Partition next{heat.asDiagonal() * sums.transpose(),
                         ((sums.cwiseAbs2() * heat).array() / volumes.max(1e-300)).sum()};
    multiply_tall(functions.values, next.weights, scores, monitor);
    std::vector<bool> held(clusters);
    moved = 0;
    for (Index i = 0; i < scores.rows(); ++i) {
      const int before = labels[i];
      scores.row(i).maxCoeff(&labels[i]);
      moved += labels[i] != before ? 1 : 0;
      held[labels[i]] = true;
    }
    if (std::ranges::contains(held, false)) break;
    last = next;
  }
  return last;
}

/// Scores whose largest is that of the nearest centre, and which are all positive.
Matrix nearest_centre_weights(const Functions& functions, const Matrix& centres) {
  const Vector constant = functions.values.transpose() * functions.degrees;
  const Eigen::RowVectorXd halves = centres.rowwise().squaredNorm() / 2;
  Matrix weights = constant * (4 * halves.maxCoeff() - halves.array()).matrix();
  weights.topRows(centres.cols()) += centres.transpose();
  return weights;
}

/// The first column of the coefficients is that of the degrees.
void renumber(KernelLabels& result) {
  std::vector<int> columns{0};
  for (const int cluster : number_by_first_member(result.labels)) columns.push_back(1 + cluster);
  Matrix& coefficients = result.scores.coefficients;
  coefficients = coefficients(Eigen::indexing::all, columns).eval();
}

}  // namespace

KernelLabels kernel_clustering(const ConstMatrixRef& points, const KernelClusteringOptions& options,
                               const Progress& progress) {
  const int k = options.n_clusters;
  require(k >= 1 && k <= points.rows(), "n_clusters must be from 1 to the ", points.rows(),
          " points; got ", k);
  require(options.n_init >= 1, "n_init must be positive; got ", options.n_init);
  const FeatureMap map = fit_feature_map(points, options, progress);
  Monitor monitor(progress);
  const KernelSpectrum spectrum = kernel_spectrum(map, sum_walk(map, points, monitor), monitor);
  const Index rank = spectrum.values.size();
  require(k <= rank, "the kernel has only ", rank,
          " independent features at these points, which cannot tell ", k,
          " clusters apart; choose fewer, or a larger n_features or smaller bandwidth");
  const Eigen::ArrayXd rates = (1 - spectrum.values.array()).max(0);
  const Eigen::ArrayXd all_heat =
      (rates * (-kTime / std::max(kLeastRate, rates[std::min<Index>(rank - 1, 2 * k + 4)]))).exp();
  const Vector heat = all_heat.head((all_heat > kLeastHeat).count());

  const Random random(options.random_state);
  const Matrix sample = sample_points(points, kSampled, random.stream(2));
  const double share = static_cast<double>(sample.rows()) / static_cast<double>(points.rows());
  const Vector norms = (share * spectrum.values.head(heat.size())).cwiseSqrt().cwiseInverse();
  Functions functions{Matrix(sample.rows(), heat.size()), Vector(sample.rows())};
  const Matrix vectors = spectrum.vectors.leftCols(heat.size()) * norms.asDiagonal();
  const Matrix coefficients = scores_from(map.basis, spectrum, vectors).coefficients;
  for_combinations(map.basis, coefficients, sample, monitor,
                   [&](Index first, const MatrixRef& parts) {
                     for (Index i = 0; i < parts.rows(); ++i) {
                       functions.degrees[first + i] = std::max(spectrum.least_degree, parts(i, 0));
                       functions.values.row(first + i) =
                           parts.row(i).tail(heat.size()) / functions.degrees[first + i];
                     }
                   });

  // Places set small clusters apart, and directions do better where they overlap.
  const double unit = functions.values.leftCols(k).cwiseAbs().maxCoeff();
  FloatMatrix rows = (functions.values.leftCols(k) / unit).cast<float>();
  Partition best;  // Plain k-means, should diffusion empty a cluster at once.
  for (const bool directions : {false, true}) {
    if (directions) normalize_rows(rows, monitor);
    const FloatMatrix centres =
        kmeans(rows, k, affordable_starts(rows, k, options.n_init), random.stream(3), monitor);
    if (!directions)
      best.weights =
          nearest_centre_weights(functions, centres.cast<double>() * unit) / (unit * unit);
    const Partition settled =
        settle(functions, heat, nearest_rows(rows, centres, monitor).labels, k, monitor);
    if (settled.stays > best.stays) best = settled;
  }
  KernelLabels result{
      scores_from(map.basis, spectrum, tall_product(vectors, best.weights, monitor)), {}};
  result.labels = labels_at(result.scores, points, progress);
  renumber(result);
  return result;
}

}  // namespace graphmetry
