#include "kernels/substitution.hpp"

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/substitution.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

template <Index kWidth>
void substitute_panel(const Factor& factor, double* panel) {
  const hn::CappedTag<double, kWidth> d;
  constexpr Index kSize = hn::MaxLanes(d);
  constexpr Index kVectors = kWidth / kSize;
  const Index steps = std::ssize(factor.nodes);
  const int* starts = factor.multipliers.starts.data();
  const int* others = factor.multipliers.columns.data();
  const double* values = factor.multipliers.values.data();
  hn::Vec<decltype(d)> own[kVectors];

  for (Index p = 0; p < steps; ++p) {
    const double* source = panel + factor.nodes[p] * kWidth;
    for (Index v = 0; v < kVectors; ++v) own[v] = hn::LoadU(d, source + v * kSize);
    for (Index e = starts[p], end = starts[p + 1]; e < end; ++e) {
      const auto value = hn::Set(d, values[e]);
      double* target = panel + others[e] * kWidth;
      for (Index v = 0; v < kVectors; ++v) {
        hn::StoreU(hn::MulAdd(value, own[v], hn::LoadU(d, target + v * kSize)), d,
                   target + v * kSize);
      }
    }
  }
  for (Index p = steps - 1; p >= 0; --p) {
    double* target = panel + factor.nodes[p] * kWidth;
    const auto inverse = hn::Set(d, factor.inverse_pivots[p]);
    for (Index v = 0; v < kVectors; ++v)
      own[v] = hn::Mul(inverse, hn::LoadU(d, target + v * kSize));
    // Backwards, so that memory is read in one direction and the newest value is needed last.
    for (Index e = starts[p + 1] - 1, first = starts[p]; e >= first; --e) {
      const auto value = hn::Set(d, values[e]);
      const double* source = panel + others[e] * kWidth;
      for (Index v = 0; v < kVectors; ++v) {
        own[v] = hn::MulAdd(value, hn::LoadU(d, source + v * kSize), own[v]);
      }
    }
    for (Index v = 0; v < kVectors; ++v) hn::StoreU(own[v], d, target + v * kSize);
  }
}

}  // namespace

void substitute(const Factor& factor, double* panel, Index width) {
  if (width == 1) substitute_panel<1>(factor, panel);
  if (width == 2) substitute_panel<2>(factor, panel);
  if (width == 4) substitute_panel<4>(factor, panel);
  if (width == 8) substitute_panel<8>(factor, panel);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(substitute);

void substitute(const Factor& factor, double* panel, Index width) {
  HWY_DYNAMIC_DISPATCH(substitute)(factor, panel, width);
}

}  // namespace graphmetry::kernels
#endif
