#include "graphmetry/signal/sparse_operator.hpp"

#include <algorithm>
#include <cmath>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "kernels/magnitude.hpp"
#include "kernels/sparse_step.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

using kernels::kSliceRows;

/// Rows that are sorted by length together. More would cost locality, and fewer padding.
constexpr Index kWindow = 256;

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
    std::stable_sort(rows.begin(), rows.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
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
  columns_.resize(entries());
  values_.resize(entries());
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

template <class T>
void SparseOperator::run(const T* values, const StepFactors& factors,
                         const Eigen::Ref<const MatrixOf<T>>& x,
                         const Eigen::Ref<const MatrixOf<T>>& z, Eigen::Ref<MatrixOf<T>>& y,
                         Monitor& monitor) const {
  const auto fits = [&](const auto& block) {
    return block.rows() == size_ && block.cols() == y.cols();
  };
  require(fits(x) && fits(z) && fits(y), "the blocks of a step must have one shape, with ", size_,
          " rows");
  if (y.size() == 0) return;
  const kernels::Sliced<T> matrix{size_, starts_.data(), columns_.data(), values};
  const kernels::Step<T> step{static_cast<T>(factors.a),   static_cast<T>(factors.b),
                              static_cast<T>(factors.c),   static_cast<T>(factors.d),
                              {x.data(), x.outerStride()}, {z.data(), z.outerStride()},
                              {y.data(), y.outerStride()}, y.cols()};
  const Index tasks = 1 + entries() * count_blocks(y.cols(), 4) / kTaskProducts;
  const auto first_slice = [&](Index task) {
    if (task == tasks) return std::ssize(starts_) - 1;
    const Index entry = entries() / tasks * task;
    return std::lower_bound(starts_.begin(), starts_.end(), entry) - starts_.begin();
  };
  parallel_for(tasks, monitor, [&](Index task) {
    kernels::sparse_step(matrix, step, first_slice(task), first_slice(task + 1));
  });
}

void SparseOperator::step(const StepFactors& factors, const ConstMatrixRef& x,
                          const ConstMatrixRef& z, MatrixRef y, Monitor& monitor) const {
  run<double>(values_.data(), factors, x, z, y, monitor);
}

void SparseOperator::step(const StepFactors& factors, const ConstFloatMatrixRef& x,
                          const ConstFloatMatrixRef& z, Eigen::Ref<FloatMatrix> y,
                          Monitor& monitor) const {
  const Floats& floats = floats_.get([&] {
    const double largest = kernels::largest_magnitude(values_);
    Floats made{Buffer<float>(values_.size()),
                largest > 0 ? std::ldexp(1, std::ilogb(largest)) : 1};
    std::transform(values_.begin(), values_.end(), made.values.begin(),
                   [&](double value) { return static_cast<float>(value / made.scale); });
    return made;
  });
  run<float>(floats.values.data(), {factors.a * floats.scale, factors.b, factors.c, factors.d}, x,
             z, y, monitor);
}

}  // namespace graphmetry
