#include "graphmetry/signal/sparse_operator.hpp"

#include <algorithm>
#include <cmath>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "kernels/magnitude.hpp"
#include "kernels/sparse_step.hpp"
#include "signal/traversal.hpp"
#include "signal/wave.hpp"

namespace graphmetry {
namespace {

using kernels::kSliceRows;

/// Rows that are sorted by length together. More would cost locality, and fewer padding.
constexpr Index kWindow = 256;

/// Slices by which a wave of steps moves on.
constexpr Index kBandSlices = kWindow / kSliceRows;

/// Products of an entry with a vector of signals in one task: a few tens of microseconds.
constexpr Index kTaskProducts = 50'000;

}  // namespace

Permutation locality_order(const SparseMatrix& pattern, Monitor& monitor) {
  const int n = pattern.rows();
  Permutation order;
  order.reserve(n);
  std::vector<std::uint8_t> marked(n);
  for (int root = 0; root < n; ++root) {
    if (marked[root] != 0) continue;
    const std::size_t first = order.size();
    breadth_first(pattern, root, marked, order, monitor);
    // From the last node found, the levels are many and therefore narrow.
    const int far = order.back();
    for (; order.size() > first; order.pop_back()) marked[order.back()] = 0;
    breadth_first(pattern, far, marked, order, monitor);
  }
  // A hub would pad the other rows of its slice, so hubs go together.
  const Index hub_length = 32 + 8 * pattern.entries() / std::max(n, 1);
  const auto hubs = std::stable_partition(
      order.begin(), order.end(), [&](int row) { return pattern.length(row) < hub_length; });
  const auto sort_by_length = [&](Index begin, Index end) {
    std::vector<std::pair<int, int>> rows;
    for (Index k = begin; k < end; ++k) rows.emplace_back(pattern.length(order[k]), order[k]);
    std::ranges::stable_sort(rows, [](const auto& a, const auto& b) { return a.first < b.first; });
    for (Index k = begin; k < end; ++k) order[k] = rows[k - begin].second;
  };
  parallel_blocks(hubs - order.begin(), kWindow, monitor, sort_by_length);
  sort_by_length(hubs - order.begin(), n);
  return order;
}

SparseOperator::SparseOperator(const SparseMatrix& matrix, Permutation order, Monitor& monitor,
                               const Vector& scales)
    : size_(matrix.rows()), order_(std::move(order)), starts_(count_blocks(size_, kSliceRows) + 1) {
  const Index slices = std::ssize(starts_) - 1;
  const auto length = [&](Index row) { return row < size_ ? matrix.length(node(row)) : 0; };
  starts_[0] = 0;
  for (Index slice = 0; slice < slices; ++slice) {
    int longest = 0;
    for (Index r = 0; r < kSliceRows; ++r)
      longest = std::max(longest, length(slice * kSliceRows + r));
    starts_[slice + 1] = starts_[slice] + longest * kSliceRows;
  }
  columns_.resize(entries() + kernels::kStreamAhead);
  values_.resize(columns_.size());
  std::fill(columns_.begin() + entries(), columns_.end(), 0);
  std::fill(values_.begin() + entries(), values_.end(), 0);
  const Permutation position = inverse(order_);
  const auto fill = [&](int slice) {
    for (Index r = 0; r < kSliceRows; ++r) {
      const Index row = slice * kSliceRows + r;
      if (row + kSliceRows < size_) {
        const int ahead = matrix.starts[node(row + kSliceRows)];
        __builtin_prefetch(matrix.columns.data() + ahead);
        __builtin_prefetch(matrix.values.data() + ahead);
      }
      Index place = starts_[slice] + r;
      if (row < size_) {
        matrix.for_row(node(row), [&](int column, double value) {
          columns_[place] = position.empty() ? column : position[column];
          values_[place] = scales.size() > 0 ? value * scales[node(row)] * scales[column] : value;
          place += kSliceRows;
        });
      }
      for (; place < starts_[slice + 1]; place += kSliceRows) {
        columns_[place] = static_cast<int>(std::min(row, size_ - 1));
        values_[place] = 0;
      }
    }
  };
  parallel_rows(slices, monitor, fill, rows_per_block(slices, entries()));
}

const SparseOperator::Floats& SparseOperator::floats() const {
  return floats_.get([&] {
    const double largest = kernels::largest_magnitude(values_);
    Floats made{Buffer<float>(values_.size()), 1};
    // Whole values are read in place of these, and so must have the same scale.
    if (largest > 0 && whole_values().empty()) made.scale = std::ldexp(1, std::ilogb(largest));
    std::transform(values_.begin(), values_.end(), made.values.begin(),
                   [&](double value) { return static_cast<float>(value / made.scale); });
    return made;
  });
}

const Buffer<std::int16_t>& SparseOperator::whole_values() const {
  return whole_values_.get([&] {
    const auto is_whole = [](double value) {
      return std::abs(value) <= std::numeric_limits<std::int16_t>::max() &&
             static_cast<std::int16_t>(value) == value;
    };
    return std::ranges::all_of(values_, is_whole)
               ? Buffer<std::int16_t>(values_.begin(), values_.end())
               : Buffer<std::int16_t>();
  });
}

// In both directions, since a step must also wait for those who still read what it will overwrite.
const std::vector<Index>& SparseOperator::reach() const {
  return reach_.get([&] {
    const Index slices = std::ssize(starts_) - 1;
    std::vector<Index> last(count_blocks(slices, kBandSlices));
    for (Index band = 0; band < std::ssize(last); ++band) {
      int lowest = static_cast<int>(band * kBandSlices * kSliceRows);
      int highest = lowest;
      const Index end = starts_[std::min(slices, (band + 1) * kBandSlices)];
      for (Index e = starts_[band * kBandSlices]; e < end; ++e) {
        lowest = std::min(lowest, columns_[e]);
        highest = std::max(highest, columns_[e]);
      }
      last[band] = highest / kSliceRows / kBandSlices;
      Index& earliest = last[lowest / kSliceRows / kBandSlices];
      earliest = std::max(earliest, band);
    }
    for (std::size_t band = 1; band < last.size(); ++band)
      last[band] = std::max(last[band], last[band - 1]);
    return last;
  });
}

template <class T>
void SparseOperator::run(std::span<const StepOf<T>> steps, Monitor& monitor) const {
  if (steps.empty()) return;
  const Index width = steps[0].y.cols();
  for (const StepOf<T>& step : steps) {
    const auto fits = [&](const auto& block) {
      return block.rows() == size_ && block.cols() == width;
    };
    require(fits(step.x) && fits(step.z) && fits(step.y),
            "the blocks of a step must have one shape, with ", size_, " rows");
  }
  if (size_ == 0 || width == 0) return;
  kernels::Sliced<T> matrix{size_, starts_.data(), columns_.data(), nullptr};
  double scale = 1;
  if (width == 1 && entries() * Index{sizeof(T)} > kCacheBytes && !whole_values().empty()) {
    matrix.whole_values = whole_values().data();
  }
  if constexpr (std::is_same_v<T, float>) {
    matrix.values = floats().values.data();
    scale = floats().scale;
  } else {
    matrix.values = values_.data();
  }
  const auto run_slices = [&](Index k, Index begin, Index end) {
    const auto& [factors, x, z, y] = steps[k];
    kernels::sparse_step(matrix,
                         {static_cast<T>(factors.a * scale),
                          static_cast<T>(factors.b),
                          static_cast<T>(factors.c),
                          static_cast<T>(factors.d),
                          {x.data(), x.outerStride()},
                          {z.data(), z.outerStride()},
                          {const_cast<T*>(y.data()), y.outerStride()},
                          width},
                         begin, end);
  };

  const Index slices = std::ssize(starts_) - 1;
  const Index bytes =
      entries() * Index{sizeof(int) + sizeof(T)} + 3 * size_ * width * Index{sizeof(T)};
  if (const Index depth = steps.size() > 1 && bytes > kCacheBytes ? wave_depth(reach(), bytes) : 0;
      depth > 0) {
    run_as_wave(reach(), std::ssize(steps), depth, monitor, [&](Index k, Index band) {
      run_slices(k, band * kBandSlices, std::min(slices, (band + 1) * kBandSlices));
    });
    return;
  }
  const Index tasks = 1 + entries() * count_blocks(width, 4) / kTaskProducts;
  const auto first_slice = [&](Index task) {
    if (task == tasks) return slices;
    return std::ranges::lower_bound(starts_, entries() / tasks * task) - starts_.begin();
  };
  for (Index k = 0; k < std::ssize(steps); ++k) {
    parallel_for(tasks, monitor,
                 [&](Index task) { run_slices(k, first_slice(task), first_slice(task + 1)); });
  }
}

template void SparseOperator::run(std::span<const StepOf<double>>, Monitor&) const;
template void SparseOperator::run(std::span<const StepOf<float>>, Monitor&) const;

}  // namespace graphmetry
