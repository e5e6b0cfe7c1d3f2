#include "core/kmeans.hpp"

#include <cblas.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"

namespace graphmetry {
namespace {

constexpr Index kPointBlock = 256;
constexpr int kRoundsBeforeMerging = 8;
constexpr int kMostRounds = 100;
/// A round that lowers the loss by less than this part is the last.
constexpr double kSettled = 1e-4;

/// Draws places in proportion to some values. Summing them by blocks is several times faster than
/// one running sum.
class Lottery {
 public:
  void load(const Eigen::RowVectorXf& values) {
    ends_.resize(count_blocks(values.size(), kBlock));
    double total = 0;
    for (Index b = 0; b < std::ssize(ends_); ++b)
      ends_[b] = total +=
          values.segment(b * kBlock, std::min(kBlock, values.size() - b * kBlock)).sum();
  }

  [[nodiscard]] Index draw(const Eigen::RowVectorXf& values, Random& random) const {
    const double ticket = random.uniform() * ends_.back();
    const Index block = std::ranges::lower_bound(ends_, ticket) - ends_.begin();
    const Index last = std::min(values.size(), (block + 1) * kBlock) - 1;
    Index place = block * kBlock;
    double reached = (block > 0 ? ends_[block - 1] : 0) + values[place];
    while (reached < ticket && place < last) reached += values[++place];
    return place;
  }

 private:
  static constexpr Index kBlock = 64;
  std::vector<double> ends_;
};

/// Greedy k-means++: of a few points drawn by their squared distance, the one that helps most.
FloatMatrix seed(const ConstFloatMatrixRef& points, Index count, Index trials, Random random,
                 Monitor& monitor) {
  const Eigen::RowVectorXf norms = points.rowwise().squaredNorm();
  // A product of matrices would pack all points anew for each centre.
  const FloatMatrix columns = points.transpose();
  const auto length = static_cast<blasint>(points.rows());
  Eigen::RowVectorXf nearest = Eigen::RowVectorXf::Constant(points.rows(), 1e6F);
  FloatMatrix centres(count, points.cols());
  FloatMatrix drawn(trials, points.cols());
  FloatMatrix squared = FloatMatrix::Zero(trials, points.rows());
  Lottery lottery;
  for (Index c = 0; c < count; ++c) {
    lottery.load(nearest);
    for (Index t = 0; t < trials; ++t) {
      drawn.row(t) = points.row(lottery.draw(nearest, random));
      cblas_sgemv(CblasRowMajor, CblasTrans, static_cast<blasint>(points.cols()), length, 1,
                  columns.data(), length, drawn.row(t).data(), 1, 0, squared.row(t).data(), 1);
    }
    for (Index t = 0; t < trials; ++t) {
      squared.row(t) = (norms.array() + drawn.row(t).squaredNorm() - 2 * squared.row(t).array())
                           .max(0)
                           .min(nearest.array());
    }
    Index best = 0;
    squared.rowwise().sum().minCoeff(&best);
    centres.row(c) = drawn.row(best);
    nearest = squared.row(best);
    monitor.poll(points.size());
  }
  return centres;
}

struct Clusters {
  FloatMatrix centres;
  Vector sizes = {};
  double loss = std::numeric_limits<double>::infinity();
};

void iterate(const ConstFloatMatrixRef& points, Clusters& clusters, int rounds, Monitor& monitor) {
  double before = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) {
    Assignment found = nearest_rows(points, clusters.centres, monitor);
    clusters.loss = found.squared_distances.cast<double>().sum();
    FloatMatrix sums = FloatMatrix::Zero(clusters.centres.rows(), points.cols());
    clusters.sizes.setZero(sums.rows());
    for (Index row = 0; row < points.rows(); ++row) {
      sums.row(found.labels[row]) += points.row(row);
      ++clusters.sizes[found.labels[row]];
    }
    for (Index c = 0; c < sums.rows(); ++c) {
      Index farthest = 0;
      if (clusters.sizes[c] > 0) {
        clusters.centres.row(c) = sums.row(c) / static_cast<float>(clusters.sizes[c]);
      } else if (found.squared_distances.maxCoeff(&farthest) > 0) {
        clusters.centres.row(c) = points.row(farthest);
        found.squared_distances[farthest] = 0;
      }
    }
    if (clusters.loss >= (1 - kSettled) * std::exchange(before, clusters.loss)) return;
  }
}

void merge_down(Clusters& clusters, Index wanted, Monitor& monitor) {
  FloatMatrix& centres = clusters.centres;
  Vector& sizes = clusters.sizes;
  Index count = centres.rows();
  Matrix costs(count, count);
  const auto compare = [&](Index a) {
    for (Index b = 0; b < count; ++b) {
      costs(a, b) = costs(b, a) =
          a == b ? std::numeric_limits<double>::infinity()
                 : (centres.row(a) - centres.row(b)).squaredNorm() / (1 / sizes[a] + 1 / sizes[b]);
    }
  };
  for (Index a = 0; a < count; ++a) compare(a);
  while (count > wanted) {
    Index kept = 0;
    Index joined = 0;
    costs.topLeftCorner(count, count).rowwise().minCoeff().minCoeff(&kept);
    costs.row(kept).head(count).minCoeff(&joined);
    sizes[kept] += sizes[joined];
    centres.row(kept) += static_cast<float>(sizes[joined] / std::max(sizes[kept], 1.0)) *
                         (centres.row(joined) - centres.row(kept));
    --count;
    centres.row(joined) = centres.row(count);
    sizes[joined] = sizes[count];
    compare(kept);
    if (joined < count) compare(joined);
    monitor.poll(count * count);
  }
  centres.conservativeResize(wanted, Eigen::NoChange);
}

}  // namespace

Vector normalize_rows(FloatMatrix& rows, Monitor& monitor) {
  Vector squares(rows.rows());
  parallel_rows(rows.rows(), monitor, [&](Index row) {
    squares[row] = rows.row(row).cast<double>().squaredNorm();
    rows.row(row) *= squares[row] > 1e-60 ? static_cast<float>(1 / std::sqrt(squares[row])) : 0;
  });
  return squares;
}

Assignment nearest_rows(const ConstFloatMatrixRef& points, const FloatMatrix& centres,
                        Monitor& monitor) {
  Assignment found{std::vector<int>(points.rows()), Eigen::VectorXf(points.rows())};
  const Eigen::RowVectorXf halves = centres.rowwise().squaredNorm() / 2;
  const SerialBlas serial;
  parallel_blocks(points.rows(), kPointBlock, monitor, [&](Index begin, Index end) {
    // With the points along the rows, the compiler compares several at once, without branches.
    const Index count = end - begin;
    FloatMatrix products(centres.rows(), count);
    multiply_by_transposed(centres, points.middleRows(begin, count), products);
    std::array<float, kPointBlock> best;
    std::array<int, kPointBlock> labels{};
    best.fill(-std::numeric_limits<float>::infinity());
    for (int c = 0; c < centres.rows(); ++c) {
      const float* own = products.row(c).data();
      const float half = halves[c];
      for (Index i = 0; i < count; ++i) {
        const float closeness = own[i] - half;
        labels[i] += (c - labels[i]) & -static_cast<int>(closeness > best[i]);
        best[i] = std::max(best[i], closeness);
      }
    }
    for (Index i = 0; i < count; ++i) {
      found.labels[begin + i] = labels[i];
      found.squared_distances[begin + i] =
          std::max(0.0F, points.row(begin + i).squaredNorm() - 2 * best[i]);
    }
  });
  return found;
}

int affordable_starts(const ConstFloatMatrixRef& points, int clusters, int wanted) {
  // Products of a point with a centre that all starts together may take in a round.
  constexpr Index kWork = 30'000'000;
  return static_cast<int>(std::min<Index>(wanted, 1 + kWork / (points.size() * clusters)));
}

FloatMatrix spread_centres(const ConstFloatMatrixRef& points, Index count, int rounds,
                           Random random, Monitor& monitor) {
  const SerialBlas serial;
  Clusters clusters{seed(points, count, 2, random, monitor)};
  iterate(points, clusters, rounds, monitor);
  return clusters.centres;
}

FloatMatrix kmeans(const ConstFloatMatrixRef& points, int clusters, int starts, Random random,
                   Monitor& monitor) {
  std::vector<Clusters> found(starts);
  const SerialBlas serial;
  parallel_for(starts, monitor, [&](Index start) {
    // Every other start is plain k-means++, for a wider choice where clusters overlap.
    const Index spare = start % 2 == 0 ? 2 + clusters / 3 : 0;
    Clusters& own = found[start];
    const Index count = std::min(points.rows(), clusters + spare);
    own.centres =
        seed(points, count, static_cast<Index>(2 + std::log(count)), random.stream(start), monitor);
    iterate(points, own, kRoundsBeforeMerging, monitor);
    if (own.centres.rows() > clusters) merge_down(own, clusters, monitor);
    iterate(points, own, kMostRounds, monitor);
  });
  // Starts that end alike must not be told apart by rounding.
  const double least = std::ranges::min_element(found, {}, &Clusters::loss)->loss;
  return std::ranges::find_if(found,
                              [&](const Clusters& own) { return own.loss <= least * (1 + 1e-5); })
      ->centres;
}

}  // namespace graphmetry
