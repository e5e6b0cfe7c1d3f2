// Highway includes this once for each instruction set, hence the toggling guard.
#if defined(GRAPHMETRY_OUTER_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMETRY_OUTER_PRODUCTS_INL
#undef GRAPHMETRY_OUTER_PRODUCTS_INL
#else
#define GRAPHMETRY_OUTER_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

/// A tile of 4 rows by one or two vectors of `out = base + sum over k of left(k)^T right(k)`, held
/// in registers. `base` may be null, for zero, or `out` itself.
template <bool kWide, class Left, class Right>
HWY_INLINE void outer_product_tile(int count, const Left& left, const Right& right, Index row,
                                   Index column, Index stride, const float* base, float* out) {
  const Floats d;
  constexpr int kVectors = kWide ? 2 : 1;
  const Index corner = row * stride + column;
  FloatVector sums[4][kVectors];
  for (int r = 0; r < 4; ++r) {
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] =
          base != nullptr ? hn::Load(d, base + corner + r * stride + v * kLanes) : hn::Zero(d);
    }
  }
  for (int k = 0; k < count; ++k) {
    const float* factors = left(k) + row;
    const float* values = right(k) + column;
    for (int r = 0; r < 4; ++r) {
      const auto factor = hn::Set(d, factors[r]);
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(factor, hn::Load(d, values + v * kLanes), sums[r][v]);
      }
    }
  }
  for (int r = 0; r < 4; ++r) {
    for (int v = 0; v < kVectors; ++v) {
      hn::Store(sums[r][v], d, out + corner + r * stride + v * kLanes);
    }
  }
}

/// Rows `row` to `row + 3` of the same sum.
template <class Left, class Right>
HWY_INLINE void outer_product_rows(int count, const Left& left, const Right& right, Index row,
                                   Index columns, Index stride, const float* base, float* out) {
  Index column = 0;
  for (; column + kLanes < columns; column += 2 * kLanes) {
    outer_product_tile<true>(count, left, right, row, column, stride, base, out);
  }
  if (column < columns) {
    outer_product_tile<false>(count, left, right, row, column, stride, base, out);
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
