// Highway includes this once for each instruction set, hence the toggling guard.
#if defined(GRAPHMETRY_COLUMN_GROUPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMETRY_COLUMN_GROUPS_INL
#undef GRAPHMETRY_COLUMN_GROUPS_INL
#else
#define GRAPHMETRY_COLUMN_GROUPS_INL
#endif

#include <hwy/highway.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

/// Calls `body(tag, column)` on whole vectors from `column` to `end`, and on ever shorter ones for
/// the rest.
template <class T = float, Index kWidth = hn::MaxLanes(hn::ScalableTag<T>()), class Body>
HWY_INLINE void in_vectors(Index column, Index end, const Body& body) {
  for (; column + kWidth <= end; column += kWidth) body(hn::CappedTag<T, kWidth>(), column);
  if constexpr (kWidth > 1) in_vectors<T, kWidth / 2>(column, end, body);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
