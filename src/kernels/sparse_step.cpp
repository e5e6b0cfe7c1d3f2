#include "kernels/sparse_step.hpp"

#include <algorithm>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse_step.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

/// Sums in flight: enough to hide the latency of a multiply-add.
constexpr Index kSums = 8;

template <class D, class T>
HWY_INLINE void finish(D d, const Step<T>& step, hn::Vec<D> product, Index row, Index column) {
  auto sum = hn::Mul(hn::Set(d, step.a), product);
  sum =
      hn::MulAdd(hn::Set(d, step.b), hn::LoadU(d, step.x.data + row * step.x.stride + column), sum);
  if (step.c != 0) {
    sum = hn::MulAdd(hn::Set(d, step.c), hn::LoadU(d, step.z.data + row * step.z.stride + column),
                     sum);
  }
  T* y = step.y.data + row * step.y.stride + column;
  if (step.d != 0) sum = hn::MulAdd(hn::Set(d, step.d), hn::LoadU(d, y), sum);
  hn::StoreU(sum, d, y);
}

/// One slice for the `kWidth` signals from `column` on, with the vectors along the signals.
template <Index kWidth, class T>
HWY_INLINE void across_signals(const Sliced<T>& matrix, const Step<T>& step, Index slice,
                               Index column) {
  const hn::CappedTag<T, kWidth> d;
  constexpr Index kSize = hn::MaxLanes(d);
  constexpr Index kVectors = kWidth / kSize;
  constexpr Index kRows = kSums / kVectors;
  const T* x = step.x.data + column;
  const Index rows = std::min(kSliceRows, matrix.rows - slice * kSliceRows);
  for (Index first = 0; first < rows; first += kRows) {
    hn::Vec<decltype(d)> sums[kSums];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (Index e = matrix.starts[slice] + first; e < matrix.starts[slice + 1]; e += kSliceRows) {
      HWY_UNROLL(8)
      for (Index r = 0; r < kRows; ++r) {
        const auto value = hn::Set(d, matrix.values[e + r]);
        const T* source = x + matrix.columns[e + r] * step.x.stride;
        HWY_UNROLL(8)
        for (Index v = 0; v < kVectors; ++v) {
          auto& sum = sums[r * kVectors + v];
          sum = hn::MulAdd(value, hn::LoadU(d, source + v * kSize), sum);
        }
      }
    }
    HWY_UNROLL(8)
    for (Index s = 0; s < kSums; ++s) {
      const Index r = first + s / kVectors;
      if (r < rows) finish(d, step, sums[s], slice * kSliceRows + r, column + s % kVectors * kSize);
    }
  }
}

/// Takes the signals from `column` on in groups of `kWidth`, and the rest in smaller groups.
template <Index kWidth, class T>
HWY_INLINE void in_groups(const Sliced<T>& matrix, const Step<T>& step, Index slice, Index column) {
  for (; column + kWidth <= step.width; column += kWidth) {
    across_signals<kWidth>(matrix, step, slice, column);
  }
  if constexpr (kWidth > 1) {
    if (column < step.width) in_groups<kWidth / 2>(matrix, step, slice, column);
  }
}

/// One full slice for one contiguous signal, with the vectors along the rows.
template <class T>
HWY_INLINE void across_rows(const Sliced<T>& matrix, const Step<T>& step, Index slice) {
  const hn::CappedTag<T, kSliceRows> d;
  constexpr Index kSize = hn::MaxLanes(d);
  constexpr Index kVectors = kSliceRows / kSize;
  hn::Vec<decltype(d)> sums[kVectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (Index e = matrix.starts[slice]; e < matrix.starts[slice + 1]; e += kSliceRows) {
    HWY_UNROLL(8)
    for (Index v = 0; v < kVectors; ++v) {
      // Separate loads beat the gather instruction on AMD, and on Intel with current microcode.
      HWY_ALIGN T gathered[kSize];
      for (Index r = 0; r < kSize; ++r)
        gathered[r] = step.x.data[matrix.columns[e + v * kSize + r]];
      sums[v] =
          hn::MulAdd(hn::Load(d, matrix.values + e + v * kSize), hn::Load(d, gathered), sums[v]);
    }
  }
  for (Index v = 0; v < kVectors; ++v) finish(d, step, sums[v], slice * kSliceRows + v * kSize, 0);
}

// The arguments are copies, so that the compiler knows that no store changes them.
template <class T>
void run(const Sliced<T> matrix, const Step<T> step, Index begin, Index end) {
  if (step.x.stride == 1 && step.y.stride == 1 && (step.c == 0 || step.z.stride == 1)) {
    for (; begin < std::min(end, matrix.rows / kSliceRows); ++begin) {
      across_rows(matrix, step, begin);
    }
  }
  constexpr Index kWidest = 4 * hn::MaxLanes(hn::ScalableTag<T>());
  for (; begin < end; ++begin) in_groups<kWidest>(matrix, step, begin, 0);
}

}  // namespace

void step_doubles(const Sliced<double>& matrix, const Step<double>& step, Index begin, Index end) {
  run(matrix, step, begin, end);
}

void step_floats(const Sliced<float>& matrix, const Step<float>& step, Index begin, Index end) {
  run(matrix, step, begin, end);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(step_doubles);
HWY_EXPORT(step_floats);

void sparse_step(const Sliced<double>& matrix, const Step<double>& step, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(step_doubles)(matrix, step, begin, end);
}

void sparse_step(const Sliced<float>& matrix, const Step<float>& step, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(step_floats)(matrix, step, begin, end);
}

}  // namespace graphmetry::kernels
#endif
