// Highway includes this once for each instruction set, hence the toggling guard.
#if defined(GRAPHMETRY_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMETRY_VECTORS_INL
#undef GRAPHMETRY_VECTORS_INL
#else
#define GRAPHMETRY_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "kernels/square.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kWidestLanes>;
using FloatVector = hn::Vec<Floats>;
constexpr Index kLanes = hn::MaxLanes(Floats());

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
