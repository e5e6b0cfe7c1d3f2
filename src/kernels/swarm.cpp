#include "kernels/swarm.hpp"

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/swarm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

using Shorts = hn::CappedTag<std::int16_t, kSwarmSize>;

HWY_INLINE void exchange_where(hn::Mask<Shorts> mask, const Swarm::Exchange* exchanges, int width,
                               std::int16_t* cells) {
  const Shorts d;
  const auto bits = hn::VecFromMask(d, mask);
#pragma GCC unroll 4
  for (int e = 0; e < width; ++e) {
    std::int16_t* first_cell = cells + exchanges[e].first;
    std::int16_t* second_cell = cells + exchanges[e].second;
    const auto first = hn::Load(d, first_cell);
    const auto second = hn::Load(d, second_cell);
    const auto flips = hn::And(hn::Xor(first, second), bits);
    hn::Store(hn::Xor(first, flips), d, first_cell);
    hn::Store(hn::Xor(second, flips), d, second_cell);
  }
}

HWY_INLINE void sweep(const Swarm& swarm, std::int16_t* cells) {
  const Shorts d;
  const int width = swarm.width;
  const Swarm::Exchange* exchanges = swarm.exchanges.data();
  const Swarm::Exchange* end = exchanges + swarm.exchanges.size();
  const std::int16_t* differences = swarm.target_differences.data();
  for (; exchanges < end; exchanges += width, differences += width) {
    auto gain = hn::Zero(d);
#pragma GCC unroll 4
    for (int e = 0; e < width - 1; ++e) {
      const auto change = hn::Sub(hn::Load(d, cells + exchanges[e].second),
                                  hn::Load(d, cells + exchanges[e].first));
      gain = hn::Add(gain, hn::MulFixedPoint15(hn::Set(d, differences[e]), change));
    }
    const auto gains = hn::Gt(gain, hn::Zero(d));
    if (!hn::AllFalse(d, gains)) exchange_where(gains, exchanges, width, cells);
  }
}

void run_swarm(Swarm& swarm, std::span<const std::int16_t> start,
               std::span<const Swarm::Kick> kicks, int sweeps) {
  const Shorts d;
  alignas(32) std::int16_t lane_bits[kSwarmSize];
  for (unsigned lane = 0; lane < kSwarmSize; ++lane) {
    lane_bits[lane] = static_cast<std::int16_t>(1U << lane);
  }
  for (std::size_t lane = 0; lane < kSwarmSize; lane += hn::Lanes(d)) {
    std::int16_t* cells = swarm.cells.data() + lane;
    for (std::size_t c = 0; c < start.size(); ++c) {
      hn::Store(hn::Set(d, start[c]), d, cells + c * kSwarmSize);
    }
    for (const Swarm::Kick& kick : kicks) {
      const auto chosen = hn::TestBit(hn::Set(d, static_cast<std::int16_t>(kick.lanes)),
                                      hn::Load(d, lane_bits + lane));
      exchange_where(chosen, &swarm.exchanges[Index{kick.swap} * swarm.width], swarm.width, cells);
    }
    for (int s = 0; s < sweeps; ++s) sweep(swarm, cells);
    auto value = hn::Zero(d);
    for (std::size_t c = 0; c < swarm.target.size(); ++c) {
      value = hn::Add(value, hn::MulFixedPoint15(hn::Set(d, swarm.target[c]),
                                                 hn::Load(d, cells + c * kSwarmSize)));
    }
    hn::Store(value, d, swarm.values + lane);
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(run_swarm);

void run_swarm(Swarm& swarm, std::span<const std::int16_t> start,
               std::span<const Swarm::Kick> kicks, int sweeps) {
  HWY_DYNAMIC_DISPATCH(run_swarm)(swarm, start, kicks, sweeps);
}

}  // namespace graphmetry::kernels
#endif
