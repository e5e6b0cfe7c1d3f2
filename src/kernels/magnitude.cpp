#include "kernels/magnitude.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/magnitude.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

// As integers, absolute values keep their order and NaN exceeds infinity.
double largest_magnitude(std::span<const double> values) {
  const hn::ScalableTag<double> d;
  const hn::RebindToSigned<decltype(d)> di;
  const std::size_t lanes = hn::Lanes(d);
  auto largest = hn::Zero(di);
  std::size_t i = 0;
  for (; i + lanes <= values.size(); i += lanes) {
    largest = hn::Max(largest, hn::BitCast(di, hn::Abs(hn::LoadU(d, &values[i]))));
  }
  std::int64_t bits = hn::GetLane(hn::MaxOfLanes(di, largest));
  for (; i < values.size(); ++i) {
    bits = std::max(bits, std::bit_cast<std::int64_t>(std::abs(values[i])));
  }
  return std::bit_cast<double>(bits);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(largest_magnitude);

double largest_magnitude(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(largest_magnitude)(values);
}

}  // namespace graphmetry::kernels
#endif
