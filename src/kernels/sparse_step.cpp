#include "kernels/sparse_step.hpp"

#include <algorithm>
#include <type_traits>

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
constexpr Index kLineBytes = 64;

/// How many entries ahead the rows of `x` are fetched.
constexpr Index kLookAhead = 96;

/// A term whose factor is 0 reads `x`, which is finite and in the cache, so no loop has to ask.
template <class T>
struct Terms : Step<T> {
  explicit Terms(const Step<T>& step)
      : Step<T>(step), old(step.d != 0 ? Strided<const T>{step.y.data, step.y.stride} : step.x) {
    if (step.c == 0) this->z = step.x;
  }

  template <class D>
  HWY_INLINE void finish(D tag, hn::Vec<D> product, Index row, Index column) const {
    const auto add = [&](T factor, const Strided<const T>& from, hn::Vec<D> sum) HWY_ATTR {
      return hn::MulAdd(hn::Set(tag, factor), hn::LoadU(tag, from.at(row, column)), sum);
    };
    const auto rest =
        add(this->d, old, add(this->c, this->z, add(this->b, this->x, hn::Zero(tag))));
    hn::StoreU(hn::MulAdd(hn::Set(tag, this->a), product, rest), tag, this->y.at(row, column));
  }

  Strided<const T> old;
};

template <Index kWidth, class T>
HWY_INLINE void prefetch_row(const T* row) {
  constexpr Index kLine = kLineBytes / sizeof(T);
  for (Index column = 0; column < kWidth; column += kLine) __builtin_prefetch(row + column);
}

/// The `kWidth` signals from `column` on, with the vectors along the signals.
template <Index kWidth, class T>
HWY_NOINLINE void across_signals(const Sliced<T> matrix, const Terms<T> step, Index begin,
                                 Index end, Index column) {
  const hn::CappedTag<T, kWidth> d;
  constexpr Index kSize = hn::MaxLanes(d);
  constexpr Index kVectors = kWidth / kSize;
  constexpr Index kRows = kSums / kVectors;
  const T* x = step.x.data + column;
  for (Index slice = begin; slice < end; ++slice) {
    const Index rows = std::min(kSliceRows, matrix.rows - slice * kSliceRows);
    for (Index first = 0; first < rows; first += kRows) {
      hn::Vec<decltype(d)> sums[kSums];
      for (auto& sum : sums) sum = hn::Zero(d);
      for (Index e = matrix.starts[slice] + first, last = matrix.starts[slice + 1]; e < last;
           e += kSliceRows) {
        HWY_UNROLL(8)
        for (Index r = 0; r < kRows; ++r) {
          prefetch_row<kWidth>(x + matrix.columns[e + r + kLookAhead] * step.x.stride);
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
      for (Index r = 0; r < kRows; ++r) {
        if (first + r >= rows) break;
        const Index row = slice * kSliceRows + first + r;
        const Index ahead = std::min(row + 2 * kSliceRows, matrix.rows - 1);
        prefetch_row<kWidth>(step.z.at(ahead, column));
        prefetch_row<kWidth>(step.y.at(ahead, column));
        HWY_UNROLL(8)
        for (Index v = 0; v < kVectors; ++v)
          step.finish(d, sums[r * kVectors + v], row, column + v * kSize);
      }
    }
  }
}

/// Takes the signals from `column` on in groups of `kWidth`, and the rest in smaller groups.
template <Index kWidth, class T>
void in_groups(const Sliced<T>& matrix, const Terms<T>& step, Index begin, Index end,
               Index column) {
  for (; column + kWidth <= step.width; column += kWidth) {
    across_signals<kWidth>(matrix, step, begin, end, column);
  }
  if constexpr (kWidth > 1) in_groups<kWidth / 2>(matrix, step, begin, end, column);
}

template <class D>
HWY_INLINE auto load_values(D d, const hn::TFromD<D>* values) {
  return hn::Load(d, values);
}

template <class D>
HWY_INLINE auto load_values(D d, const std::int16_t* values) {
  const auto whole = hn::PromoteTo(hn::Rebind<std::int32_t, D>(),
                                   hn::LoadU(hn::Rebind<std::int16_t, D>(), values));
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    return hn::ConvertTo(d, whole);
  } else {
    return hn::PromoteTo(d, whole);
  }
}

/// Full slices for one contiguous signal, with the vectors along the rows.
template <class T, class Value>
HWY_NOINLINE void across_rows(const Sliced<T> matrix, const Value* values, const Terms<T> step,
                              Index begin, Index end) {
  const hn::CappedTag<T, kSliceRows> d;
  constexpr Index kSize = hn::MaxLanes(d);
  constexpr Index kVectors = kSliceRows / kSize;
  for (Index slice = begin; slice < end; ++slice) {
    hn::Vec<decltype(d)> sums[kVectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (Index e = matrix.starts[slice], last = matrix.starts[slice + 1]; e < last;
         e += kSliceRows) {
      __builtin_prefetch(matrix.columns + e + kStreamAhead);
      __builtin_prefetch(values + e + kStreamAhead);
      HWY_UNROLL(8)
      for (Index v = 0; v < kVectors; ++v) {
        // Separate loads beat the gather instruction on AMD, and on Intel with current microcode.
        HWY_ALIGN T gathered[kSize];
        for (Index r = 0; r < kSize; ++r)
          gathered[r] = step.x.data[matrix.columns[e + v * kSize + r]];
        sums[v] =
            hn::MulAdd(load_values(d, values + e + v * kSize), hn::Load(d, gathered), sums[v]);
      }
    }
    for (Index v = 0; v < kVectors; ++v) step.finish(d, sums[v], slice * kSliceRows + v * kSize, 0);
  }
}

// The loops take copies of their arguments, so that the compiler knows that no store changes them.
template <class T>
void run(const Sliced<T>& matrix, const Step<T>& given, Index begin, Index end) {
  const Terms<T> step(given);
  if (step.x.stride == 1 && step.y.stride == 1 && step.z.stride == 1) {
    const Index full = std::clamp(matrix.rows / kSliceRows, begin, end);
    if (matrix.whole_values != nullptr) {
      across_rows(matrix, matrix.whole_values, step, begin, full);
    } else {
      across_rows(matrix, matrix.values, step, begin, full);
    }
    begin = full;
  }
  in_groups<4 * hn::MaxLanes(hn::ScalableTag<T>())>(matrix, step, begin, end, 0);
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
