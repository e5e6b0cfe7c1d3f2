#include "population/null_distribution.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <utility>

#include "core/blocks.hpp"
#include "core/serial_blas.hpp"
#include "kernels/contrasts.hpp"

namespace graphmetry {
namespace {

using kernels::kPackSize;
using kernels::kStripWidth;

/// Rearrangements that share a pass over the data, and the values of it that stay in cache for
/// them.
constexpr Index kBatch = 16 * kPackSize;
constexpr Index kCachedValues = 32'768;

/// How far single precision may be from a share.
double rounding_of(double share) { return 1e-5 * std::sqrt(share) + 1e-9; }

/// Tiny values become 0, since their products would be denormal numbers, which are very slow.
float narrow(double value) { return static_cast<float>((value + 1e4) - 1e4); }

/// The entries that vary, in single precision, in the layout of the kernel.
struct Strips {
  Strips(const Matrix& residuals, const Vector& entry_weights, Monitor& monitor) {
    std::vector<Index> varying;
    for (Index e = 0; e < residuals.rows(); ++e) {
      if (!residuals.row(e).isZero(0)) varying.push_back(e);
    }
    const Index rows = residuals.cols();
    count = 2 * count_blocks(std::ssize(varying), 2 * kStripWidth);
    values.resize(count * kStripWidth * rows);
    weights.resize(count * kStripWidth);
    parallel_rows(
        count, monitor,
        [&](Index strip) {
          for (Index lane = 0; lane < kStripWidth; ++lane) {
            const Index at = strip * kStripWidth + lane;
            const bool used = at < std::ssize(varying);
            // Denormal numbers would be very slow.
            weights[at] = used ? static_cast<float>((entry_weights[varying[at]] + 1e-4) - 1e-4) : 0;
            for (Index row = 0; row < rows; ++row) {
              values[(strip * rows + row) * kStripWidth + lane] =
                  used ? narrow(residuals(varying[at], row)) : 0;
            }
          }
        },
        rows_per_block(count, std::ssize(values)));
  }

  Index count;
  Buffer<float> values;
  std::vector<float> weights;
};

/// The contrasts of a batch of rearrangements, in the form that is quickest to scan.
class Batch {
 public:
  Batch(const Contrasts& contrasts, const Arrangements& arrangements, Index begin, Index end)
      : contrasts_(contrasts),
        by_groups_(contrasts.indicators.size() > 0 &&
                   2 * contrasts.indicators.count() <= contrasts.indicators.size()) {
    sums.resize(by_groups_ ? end - begin : count_blocks(end - begin, kPackSize) * kPackSize);
    if (by_groups_) {
      members_.reserve((end - begin) * contrasts.indicators.count());
      factors_.resize(contrasts.to_effects.size());
      FloatMatrix::Map(factors_.data(), contrasts.tested(), contrasts.tested()) =
          contrasts.to_effects.transpose().cast<float>();
      for (Index c = 0; c < contrasts.tested(); ++c)
        sizes_.push_back(static_cast<int>(contrasts.indicators.col(c).count()));
    } else {
      factors_.resize(sums.size() * contrasts.rows.size());
    }
    std::vector<int> rows(contrasts.rows.cols());
    for (Index number = begin; number < end; ++number) {
      arrangements.write(number, rows);
      by_groups_ ? add_members(rows) : pack(number - begin, rows);
    }
  }

  void scan(const kernels::Strips& strips) {
    if (by_groups_) {
      kernels::scan_contrasts(
          strips, kernels::GroupContrasts{members_.data(), sizes_, factors_.data()}, sums);
    } else {
      kernels::scan_contrasts(
          strips,
          kernels::DenseContrasts{factors_.data(), contrasts_.nuisance, contrasts_.tested()}, sums);
    }
  }

  std::vector<kernels::ContrastSums> sums;

 private:
  void add_members(std::span<const int> rows) {
    for (Index c = 0; c < contrasts_.tested(); ++c) {
      // Through a mask, so that neither a branch nor a store waits for each look-up.
      for (int first = 0; first < std::ssize(rows); first += 64) {
        std::uint64_t mask = 0;
        for (int g = std::min<int>(first + 64, static_cast<int>(rows.size())) - 1; g >= first; --g)
          mask = 2 * mask + (contrasts_.indicators(rows[g], c) != 0 ? 1 : 0);
        for (; mask != 0; mask &= mask - 1) members_.push_back(first + std::countr_zero(mask));
      }
    }
  }

  void pack(Index place, std::span<const int> rows) {
    Index at = (place - place % kPackSize) * contrasts_.rows.size() + place % kPackSize;
    for (Index c = 0; c < contrasts_.rows.rows(); ++c) {
      for (const int row : rows)
        factors_[std::exchange(at, at + kPackSize)] = narrow(contrasts_.rows(c, row));
    }
  }

  const Contrasts& contrasts_;
  bool by_groups_;
  std::vector<float> factors_;
  std::vector<int> sizes_;
  std::vector<int> members_;
};

double exact_share(const Matrix& residuals, const Vector& weights, const Contrasts& contrasts,
                   std::span<const int> rows) {
  const Matrix dealt = contrasts.rows(Eigen::indexing::all, rows);
  Matrix products(residuals.rows(), dealt.rows());
  multiply_by_transposed(residuals, dealt, products);
  const Eigen::RowVectorXd sums = weights.transpose() * products.cwiseAbs2();
  return sums.tail(contrasts.tested()).sum() /
         std::max(1e-12, 1 - sums.head(contrasts.nuisance).sum());
}

}  // namespace

NullDistribution::NullDistribution(const Matrix& residuals, const Vector& weights,
                                   const Contrasts& contrasts, const Arrangements& arrangements,
                                   double observed, Monitor& monitor)
    : all_(arrangements.are_all()), largest_(arrangements.size()) {
  const Strips strips(residuals, weights, monitor);
  const Index graphs = residuals.cols();
  const Index step = 2 * std::max<Index>(1, kCachedValues / (2 * kStripWidth * graphs));
  std::atomic<Index> as_extreme = 0;
  const SerialBlas serial;
  monitor.begin("permuting", arrangements.size());
  parallel_blocks(arrangements.size(), kBatch, monitor, [&](Index begin, Index end) {
    Batch batch(contrasts, arrangements, begin, end);
    for (Index first = 0; first < strips.count; first += step) {
      batch.scan({&strips.values[first * kStripWidth * graphs],
                  &strips.weights[first * kStripWidth], std::min(step, strips.count - first),
                  graphs});
      monitor.poll();
    }
    const std::vector<kernels::ContrastSums>& sums = batch.sums;
    std::vector<int> rows(graphs);
    for (Index b = 0; b < end - begin; ++b) {
      largest_[begin + b] = sums[b].largest;
      const double rest = 1 - sums[b].nuisance;
      double share = sums[b].tested / rest;
      if (observed > 0 &&
          (rest < 0.05 || std::abs(share - observed) <= rounding_of(observed) / rest)) {
        arrangements.write(begin + b, rows);
        share = exact_share(residuals, weights, contrasts, rows);
        monitor.poll();
      }
      if (!(share < observed * (1 - 1e-10) - 1e-20)) ++as_extreme;
    }
    monitor.advance(end - begin);
  });
  as_extreme_ = as_extreme;
  std::ranges::sort(largest_);
}

double NullDistribution::corrected_pvalue(double r2) const {
  const auto first = std::ranges::lower_bound(largest_, static_cast<float>(r2 - rounding_of(r2)));
  return share_of(largest_.end() - first);
}

/// The observed arrangement counts too, and is always as extreme as itself.
double NullDistribution::share_of(Index count) const {
  const Index observed = all_ ? 0 : 1;
  return static_cast<double>(std::max<Index>(1, count + observed)) /
         static_cast<double>(std::ssize(largest_) + observed);
}

}  // namespace graphmetry
