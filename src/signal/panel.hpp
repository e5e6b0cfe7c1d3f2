#pragma once

#include <algorithm>
#include <bit>

#include "core/blocks.hpp"
#include "graphmetry/core/linalg.hpp"
#include "kernels/panels.hpp"

namespace graphmetry {

/// A few signals side by side, aligned so that no row straddles more cache lines than it must.
template <class T>
class PanelOf {
 public:
  /// The entries are not set.
  void resize(Index rows, Index width) {
    rows_ = rows;
    width_ = width;
    values_.resize(rows * width);
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index size() const { return rows_ * width_; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const T* data() const { return values_.data(); }
  [[nodiscard]] T* operator[](Index row) { return data() + row * width_; }
  [[nodiscard]] const T* operator[](Index row) const { return data() + row * width_; }
  [[nodiscard]] Eigen::Map<MatrixOf<T>> matrix() { return {data(), rows_, width_}; }
  [[nodiscard]] Eigen::Map<const MatrixOf<T>> matrix() const { return {data(), rows_, width_}; }

 private:
  Index rows_ = 0;
  Index width_ = 0;
  Buffer<T> values_;
};

using Panel = PanelOf<double>;

/// The columns of a matrix that one panel holds.
struct PanelColumns {
  Index first;
  Index count;
  Index width;  ///< A power of two; further columns are zero.

  /// Of panel number `panel`, if `columns` are taken `widest` at a time.
  PanelColumns(Index panel, Index columns, Index widest)
      : first(panel * widest),
        count(std::min(widest, columns - first)),
        width(static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(count)))) {}
};

/// Entries of a flat array that one task takes: few enough to stay in cache from pass to pass.
inline constexpr Index kFlatBlock = 16384;

/// Adds up `part(begin, size)` over blocks of a panel, and gives each lane its signal's total.
template <class Part>
[[nodiscard]] kernels::LaneValues sum_by_signal(const Panel& panel, Monitor& monitor,
                                                const Part& part) {
  std::vector<kernels::LaneValues> parts(count_blocks(panel.size(), kFlatBlock));
  parallel_blocks(panel.size(), kFlatBlock, monitor, [&](Index begin, Index end) {
    parts[begin / kFlatBlock] = part(begin, end - begin);
  });
  const Index mask = panel.width() - 1;
  kernels::LaneValues totals{};
  for (const kernels::LaneValues& lanes : parts) {
    for (Index lane = 0; lane < kernels::kPanelLanes; ++lane) totals[lane & mask] += lanes[lane];
  }
  for (Index lane = 0; lane < kernels::kPanelLanes; ++lane) totals[lane] = totals[lane & mask];
  return totals;
}

/// The inner product of each signal in one panel with that in another.
[[nodiscard]] inline kernels::LaneValues dot_by_signal(const Panel& x, const Panel& y,
                                                       Monitor& monitor) {
  return sum_by_signal(x, monitor, [&](Index begin, Index size) {
    return kernels::lane_dots(x.data() + begin, y.data() + begin, size);
  });
}

}  // namespace graphmetry
