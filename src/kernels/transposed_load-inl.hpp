// Highway includes this once for each instruction set, hence the toggling guard.
#if defined(GRAPHMETRY_TRANSPOSED_LOAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMETRY_TRANSPOSED_LOAD_INL
#undef GRAPHMETRY_TRANSPOSED_LOAD_INL
#else
#define GRAPHMETRY_TRANSPOSED_LOAD_INL
#endif

#include <hwy/highway.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void load_transposed(const float* const* rows, Index column, FloatVector (&out)[4]) {
  for (int c = 0; c < 4; ++c) out[c] = hn::Load(Floats(), rows[0] + column + c);
}

#else

/// Four floats from each of rows[0], rows[4], rows[8], ..., one row to a 128-bit block.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const float* const* rows, Index column) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::Load(d, rows[0] + column);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_blocks(half, rows + hn::MaxLanes(D()) / 2, column),
                       load_blocks(half, rows, column));
  }
}

/// Lane l of out[c] becomes rows[l][column + c]. All shuffles stay within 128-bit blocks.
HWY_INLINE void load_transposed(const float* const* rows, Index column, FloatVector (&out)[4]) {
  const Floats d;
  const auto r0 = load_blocks(d, rows, column);
  const auto r1 = load_blocks(d, rows + 1, column);
  const auto r2 = load_blocks(d, rows + 2, column);
  const auto r3 = load_blocks(d, rows + 3, column);
  const auto even_low = hn::InterleaveLower(d, r0, r2);
  const auto even_high = hn::InterleaveUpper(d, r0, r2);
  const auto odd_low = hn::InterleaveLower(d, r1, r3);
  const auto odd_high = hn::InterleaveUpper(d, r1, r3);
  out[0] = hn::InterleaveLower(d, even_low, odd_low);
  out[1] = hn::InterleaveUpper(d, even_low, odd_low);
  out[2] = hn::InterleaveLower(d, even_high, odd_high);
  out[3] = hn::InterleaveUpper(d, even_high, odd_high);
}

#endif

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
