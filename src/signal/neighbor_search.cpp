#include "signal/neighbor_search.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <nanoflann.hpp>

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"

namespace graphmetry {
namespace {

/// Squared distances within this ratio are equal, so that the unit of a lattice does not matter.
constexpr double kTie = 1 + 2e-9;
constexpr double kTiny = std::numeric_limits<double>::min();

constexpr Index kQueryBlock = 256;
constexpr int kLeafSize = 16;

struct Neighbor {
  double square;
  int point;

  [[nodiscard]] bool nearer_than(const Neighbor& other) const {
    return square * kTie < other.square || (square <= other.square * kTie && point < other.point);
  }
};

/// The `k` nearest points found so far, or without a `k` all within the limit. The names that are
/// not in the project's style are those that nanoflann calls.
// NOLINTBEGIN(readability-identifier-naming)
class Collector {
 public:
  using DistanceType = double;
  using IndexType = Index;

  Collector(const Permutation& order, int k, double limit) : order_(&order), k_(k), limit_(limit) {}

  void start(Index self) {
    self_ = self;
    bound_ = limit_;
    found_.clear();
  }

  /// Returns false once nothing can be nearer, lest many copies of a point all be visited.
  bool addPoint(double square, Index row) {
    if (row == self_ || square >= bound_) return true;
    const Neighbor neighbor{square, (*order_)[row]};
    if (k_ == 0 || std::ssize(found_) < k_) {
      found_.push_back(neighbor);
      if (k_ == 0) return true;
    } else if (!neighbor.nearer_than(found_.back())) {
      return true;
    }
    std::size_t place = found_.size() - 1;
    for (; place > 0 && neighbor.nearer_than(found_[place - 1]); --place)
      found_[place] = found_[place - 1];
    found_[place] = neighbor;
    if (std::ssize(found_) < k_) return true;
    bound_ = found_.back().square > 0 ? found_.back().square * kTie + kTiny : 0;
    return bound_ > 0;
  }

  [[nodiscard]] double worstDist() const { return bound_; }
  [[nodiscard]] static bool full() { return true; }
  static void sort() {}

  [[nodiscard]] const std::vector<Neighbor>& found() const { return found_; }

 private:
  const Permutation* order_;
  int k_;
  double limit_;
  Index self_ = 0;
  double bound_ = 0;
  std::vector<Neighbor> found_;
};
// NOLINTEND(readability-identifier-naming)

/// Along a Z curve through the first coordinates, so that successive searches share their cache.
Permutation spatial_order(const Matrix& points, Monitor& monitor) {
  const Index dimensions = std::min<Index>(points.cols(), 4);
  const Index bits = 24 / dimensions;
  const auto leading = points.leftCols(dimensions);
  const Eigen::RowVectorXd lowest = leading.colwise().minCoeff();
  const Eigen::RowVectorXd range = (leading.colwise().maxCoeff() - lowest).cwiseMax(kTiny);
  std::vector<std::uint64_t> keys(points.rows());
  parallel_rows(points.rows(), monitor, [&](int point) {
    std::uint64_t key = 0;
    for (Index d = 0; d < dimensions; ++d) {
      const auto cell =
          static_cast<std::uint64_t>((points(point, d) - lowest[d]) / range[d] * ((1 << bits) - 1));
      for (Index bit = 0; bit < bits; ++bit) key |= (cell >> bit & 1U) << (bit * dimensions + d);
    }
    keys[point] = key << 32U | static_cast<std::uint64_t>(point);
  });
  std::ranges::sort(keys);
  Permutation order(keys.size());
  std::transform(keys.begin(), keys.end(), order.begin(),
                 [](std::uint64_t key) { return static_cast<int>(key & 0xffffffffU); });
  return order;
}

class Search {
 public:
  Search(const Matrix& points, int k, double limit, Index max_edges, Monitor& monitor)
      : monitor_(monitor),
        max_edges_(max_edges),
        order_(spatial_order(points, monitor)),
        points_(points(order_, Eigen::indexing::all)),
        fresh_(order_, k, limit),
        lengths_(points.rows()),
        blocks_(count_blocks(points.rows(), kQueryBlock)) {}

  SparseMatrix run() {
    monitor_.begin("finding neighbours", points_.rows());
    const Index dimensions = points_.cols();
    if (!(dimensions == 2 ? by_tree<2>() : dimensions == 3 ? by_tree<3>() : by_tree<-1>())) {
      by_products();
    }
    SparseMatrix result = with_row_lengths(lengths_);
    parallel_blocks(points_.rows(), kQueryBlock, monitor_, [&](Index begin, Index end) {
      const std::vector<Neighbor> block = std::move(blocks_[begin / kQueryBlock]);
      auto neighbor = block.begin();
      for (Index row = begin; row < end; ++row) {
        for (int e = result.starts[order_[row]]; e < result.starts[order_[row] + 1];
             ++e, ++neighbor) {
          result.columns[e] = neighbor->point;
          result.values[e] = neighbor->square;
        }
      }
    });
    return result;
  }

  // What nanoflann asks of a set of points.
  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points_.rows(); }
  [[nodiscard]] double kdtree_get_pt(Index row, Index d) const { return points_(row, d); }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

 private:
  struct Metric : nanoflann::L2_Simple_Adaptor<double, Search> {
    using L2_Simple_Adaptor::L2_Simple_Adaptor;

    // NOLINTNEXTLINE(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)
    double evalMetric(const double* query, std::uint32_t row, std::size_t dimensions) const {
      if (data_source.trial_distances_) ++*data_source.trial_distances_;
      return L2_Simple_Adaptor::evalMetric(query, row, dimensions);
    }
  };

  /// Does nothing if a few trial searches look at so many points that products are cheaper.
  template <int kDimensions>
  bool by_tree() {
    constexpr Index kTrials = 32;
    // A distance within a product is about this many times cheaper than one within the tree.
    constexpr Index kProductGain = 18;
    const nanoflann::KDTreeSingleIndexAdaptor<Metric, Search, kDimensions> tree(
        static_cast<int>(points_.cols()), *this, {kLeafSize});
    const auto search = [&](Collector& collector, Index row) {
      collector.start(row);
      tree.findNeighbors(collector, &points_(row, 0), {});
    };
    if (points_.cols() > 3) {
      Collector collector = fresh_;
      Index distances = 0;
      trial_distances_ = &distances;
      for (Index trial = 0; trial < kTrials; ++trial)
        search(collector, points_.rows() * trial / kTrials);
      trial_distances_ = nullptr;
      if (distances * kProductGain > kTrials * points_.rows()) return false;
    }
    parallel_blocks(points_.rows(), kQueryBlock, monitor_, [&](Index begin, Index end) {
      Collector collector = fresh_;
      for (Index row = begin; row < end; ++row) {
        search(collector, row);
        keep(row, collector);
      }
      count(begin, end);
    });
    return true;
  }

  /// Single-precision products give lower bounds of the distances, and only the points that pass
  /// those are measured.
  void by_products() {
    constexpr Index kTile = 512;
    constexpr Index kGroup = 32;
    const Index n = points_.rows();
    const Index d = points_.cols();
    const double kept = 1 - 4 * static_cast<double>(d + 2) * std::numeric_limits<float>::epsilon();
    FloatMatrix others(count_blocks(n, kTile) * kTile, d + 1);
    others.setZero();
    others.topLeftCorner(n, d) = (points_.rowwise() - points_.colwise().mean()).cast<float>();
    const Vector squares = others.topRows(n).cast<double>().rowwise().squaredNorm() * kept;
    others.col(d).head(n) = squares.cast<float>();
    const SerialBlas serial;
    parallel_blocks(n, kQueryBlock, monitor_, [&](Index begin, Index end) {
      FloatMatrix queries = -2 * others.middleRows(begin, end - begin);
      queries.col(d).setOnes();
      std::vector<Collector> collectors(end - begin, fresh_);
      for (Index row = begin; row < end; ++row) collectors[row - begin].start(row);
      FloatMatrix bounds(end - begin, kTile);
      for (Index first = 0; first < n; first += kTile) {
        multiply_by_transposed(queries, others.middleRows(first, kTile), bounds);
        monitor_.poll();
        for (Index row = begin; row < end; ++row) {
          Collector& collector = collectors[row - begin];
          for (Index group = 0; group < kTile; group += kGroup) {
            const auto part = bounds.row(row - begin).segment<kGroup>(group);
            const double limit =
                collector.worstDist() - squares[row] + std::numeric_limits<float>::min();
            if (part.minCoeff() > limit) continue;
            for (Index j = 0, other = first + group; j < kGroup && other < n; ++j, ++other) {
              if (part[j] > limit) continue;
              collector.addPoint((points_.row(row) - points_.row(other)).squaredNorm(), other);
            }
          }
        }
      }
      for (Index row = begin; row < end; ++row) keep(row, collectors[row - begin]);
      count(begin, end);
    });
  }

  void keep(Index row, const Collector& collector) {
    std::vector<Neighbor>& block = blocks_[row / kQueryBlock];
    block.append_range(collector.found());
    lengths_[order_[row]] = static_cast<int>(collector.found().size());
  }

  void count(Index begin, Index end) {
    monitor_.advance(end - begin);
    const Index ends = ends_ += std::ssize(blocks_[begin / kQueryBlock]);
    require(ends / 2 <= max_edges_, "the graph would have more than max_edges = ", max_edges_,
            " edges; choose a smaller radius");
  }

  Monitor& monitor_;
  Index max_edges_;
  Permutation order_;
  Matrix points_;
  Collector fresh_;
  std::vector<int> lengths_;
  std::vector<std::vector<Neighbor>> blocks_;
  std::atomic<Index> ends_ = 0;
  Index* trial_distances_ = nullptr;
};

}  // namespace

SparseMatrix nearest_neighbors(const Matrix& points, int k, Monitor& monitor) {
  return Search(points, k, std::numeric_limits<double>::max(), kMaxSparseSize, monitor).run();
}

SparseMatrix neighbors_within(const Matrix& points, double radius, Index max_edges,
                              Monitor& monitor) {
  return Search(points, 0, radius * radius * kTie + kTiny, max_edges, monitor).run();
}

}  // namespace graphmetry
