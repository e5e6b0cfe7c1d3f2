#include "kernels/panels.hpp"

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/panels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

using Doubles = hn::CappedTag<double, kPanelLanes>;
constexpr Index kSize = hn::MaxLanes(Doubles());
constexpr Index kVectors = kPanelLanes / kSize;

/// Mixes `kCount` vectors at a time while they fit, and returns where it stopped.
template <Index kCount, class D, class T>
Index mix_tiles(D d, const Mixture<T>& mixture, Index begin, Index end) {
  constexpr Index kStep = hn::MaxLanes(D());
  for (; begin + kCount * kStep <= end; begin += kCount * kStep) {
    const T* weight = mixture.weights;
    for (T* output : mixture.outputs) {
      hn::Vec<D> sums[kCount];
      for (Index v = 0; v < kCount; ++v) {
        sums[v] = mixture.accumulate ? hn::LoadU(d, output + begin + v * kStep) : hn::Zero(d);
      }
      for (const T* input : mixture.inputs) {
        const auto factor = hn::Set(d, *weight++);
        for (Index v = 0; v < kCount; ++v) {
          sums[v] = hn::MulAdd(factor, hn::LoadU(d, input + begin + v * kStep), sums[v]);
        }
      }
      for (Index v = 0; v < kCount; ++v) hn::StoreU(sums[v], d, output + begin + v * kStep);
    }
  }
  return begin;
}

template <class T>
void mix_range(const Mixture<T>& mixture, Index begin, Index end) {
  begin = mix_tiles<8>(hn::ScalableTag<T>(), mixture, begin, end);
  mix_tiles<1>(hn::CappedTag<T, 1>(), mixture, begin, end);
}

}  // namespace

void dots(const double* x, const double* y, Index size, LaneValues& result) {
  const Doubles d;
  hn::Vec<Doubles> sums[2 * kVectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  Index i = 0;
  for (; i + 2 * kPanelLanes <= size; i += 2 * kPanelLanes) {
    for (Index v = 0; v < 2 * kVectors; ++v) {
      sums[v] =
          hn::MulAdd(hn::LoadU(d, x + i + v * kSize), hn::LoadU(d, y + i + v * kSize), sums[v]);
    }
  }
  for (Index v = 0; v < kVectors; ++v) {
    hn::StoreU(hn::Add(sums[v], sums[v + kVectors]), d, &result[v * kSize]);
  }
  for (; i < size; ++i) result[i % kPanelLanes] += x[i] * y[i];
}

void update(double* y, const LaneValues& keep, const double* x, const LaneValues& add, Index size) {
  const Doubles d;
  Index i = 0;
  for (; i + kPanelLanes <= size; i += kPanelLanes) {
    for (Index lane = 0; lane < kPanelLanes; lane += kSize) {
      const auto kept = hn::Mul(hn::LoadU(d, &keep[lane]), hn::LoadU(d, y + i + lane));
      hn::StoreU(hn::MulAdd(hn::LoadU(d, &add[lane]), hn::LoadU(d, x + i + lane), kept), d,
                 y + i + lane);
    }
  }
  for (; i < size; ++i) y[i] = keep[i % kPanelLanes] * y[i] + add[i % kPanelLanes] * x[i];
}

void mix_doubles(const Mixture<double>& mixture, Index begin, Index end) {
  mix_range(mixture, begin, end);
}

void mix_floats(const Mixture<float>& mixture, Index begin, Index end) {
  mix_range(mixture, begin, end);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(dots);
HWY_EXPORT(update);
HWY_EXPORT(mix_doubles);
HWY_EXPORT(mix_floats);

LaneValues lane_dots(const double* x, const double* y, Index size) {
  LaneValues result;
  HWY_DYNAMIC_DISPATCH(dots)(x, y, size, result);
  return result;
}

void lane_update(double* y, const LaneValues& keep, const double* x, const LaneValues& add,
                 Index size) {
  HWY_DYNAMIC_DISPATCH(update)(y, keep, x, add, size);
}

void mix(const Mixture<double>& mixture, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(mix_doubles)(mixture, begin, end);
}

void mix(const Mixture<float>& mixture, Index begin, Index end) {
  HWY_DYNAMIC_DISPATCH(mix_floats)(mixture, begin, end);
}

}  // namespace graphmetry::kernels
#endif
