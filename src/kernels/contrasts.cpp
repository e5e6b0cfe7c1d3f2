#include "kernels/contrasts.hpp"

#include <algorithm>

#include "graphmetry/core/memory.hpp"
#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/contrasts.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

/// Two vectors of variables by a pack fill twelve registers.
using Tile = FloatVector[kPackSize][2];

/// Where the nuisance explains nearly all, the ratio is one of rounding errors.
constexpr float kLeastRest = 1e-5F;

/// The place of a vector of variables, counted across the strips, in row 0.
constexpr Index place_of(Index variable, Index rows) {
  return (variable - variable % kStripWidth) * rows + variable % kStripWidth;
}

HWY_INLINE void add_to(ContrastSums& sums, FloatVector nuisance, FloatVector tested,
                       FloatVector largest) {
  const Floats d;
  sums.nuisance += hn::GetLane(hn::SumOfLanes(d, nuisance));
  sums.tested += hn::GetLane(hn::SumOfLanes(d, tested));
  sums.largest = std::max(sums.largest, hn::GetLane(hn::MaxOfLanes(d, largest)));
}

HWY_INLINE void square_products(const float* values, const float* contrasts, Index rows,
                                Index count, Tile& squares) {
  const Floats d;
  for (auto& pair : squares) pair[0] = pair[1] = hn::Zero(d);
  for (Index contrast = 0; contrast < count; ++contrast) {
    Tile sums;
    for (auto& pair : sums) pair[0] = pair[1] = hn::Zero(d);
    for (Index row = 0; row < rows; ++row, contrasts += kPackSize) {
      const auto left = hn::LoadU(d, values + row * kStripWidth);
      const auto right = hn::LoadU(d, values + row * kStripWidth + kLanes);
#pragma GCC unroll 6
      for (Index p = 0; p < kPackSize; ++p) {
        const auto factor = hn::Set(d, contrasts[p]);
        sums[p][0] = hn::MulAdd(factor, left, sums[p][0]);
        sums[p][1] = hn::MulAdd(factor, right, sums[p][1]);
      }
    }
#pragma GCC unroll 6
    for (Index p = 0; p < kPackSize; ++p) {
      squares[p][0] = hn::MulAdd(sums[p][0], sums[p][0], squares[p][0]);
      squares[p][1] = hn::MulAdd(sums[p][1], sums[p][1], squares[p][1]);
    }
  }
}

template <bool kAdjusted>
void scan_pack(const Strips& strips, const DenseContrasts& scan, const float* contrasts,
               ContrastSums* sums) {
  const Floats d;
  FloatVector nuisance_sums[kPackSize];
  FloatVector tested_sums[kPackSize];
  FloatVector largest[kPackSize];
  for (Index p = 0; p < kPackSize; ++p)
    nuisance_sums[p] = tested_sums[p] = largest[p] = hn::Zero(d);
  for (Index first = 0; first < strips.count * kStripWidth; first += 2 * kLanes) {
    const float* values = strips.values + place_of(first, strips.rows);
    Tile nuisance;
    Tile tested;
    if (kAdjusted) square_products(values, contrasts, strips.rows, scan.nuisance, nuisance);
    square_products(values, contrasts + scan.nuisance * strips.rows * kPackSize, strips.rows,
                    scan.tested, tested);
    for (Index half = 0; half < 2; ++half) {
      const auto weight = hn::LoadU(d, strips.weights + first + half * kLanes);
      for (Index p = 0; p < kPackSize; ++p) {
        auto share = tested[p][half];
        tested_sums[p] = hn::MulAdd(weight, share, tested_sums[p]);
        if (kAdjusted) {
          nuisance_sums[p] = hn::MulAdd(weight, nuisance[p][half], nuisance_sums[p]);
          share = hn::Div(
              share, hn::Max(hn::Sub(hn::Set(d, 1), nuisance[p][half]), hn::Set(d, kLeastRest)));
        }
        largest[p] = hn::Max(largest[p], share);
      }
    }
  }
  for (Index p = 0; p < kPackSize; ++p) {
    add_to(sums[p], nuisance_sums[p], tested_sums[p], largest[p]);
  }
}

/// Enough independent sums to hide the latency of an addition.
constexpr Index kSums = std::min<Index>(8, 2 * kStripWidth / kLanes);

HWY_INLINE void square_group_sums(const float* values, Index rows, const int* member,
                                  const GroupContrasts& contrasts, float* earlier,
                                  FloatVector (&squares)[kSums]) {
  const Floats d;
  const Index groups = std::ssize(contrasts.sizes);
  for (auto& square : squares) square = hn::Zero(d);
  for (Index group = 0; group < groups; ++group) {
    FloatVector sums[kSums];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (const int* end = member + contrasts.sizes[group]; member != end; ++member) {
      const float* row = values + *member * kStripWidth;
#pragma GCC unroll 8
      for (Index v = 0; v < kSums; ++v)
        sums[v] = hn::Add(sums[v], hn::LoadU(d, row + place_of(v * kLanes, rows)));
    }
    const float* factors = contrasts.mixture + group * groups;
#pragma GCC unroll 8
    for (Index v = 0; v < kSums; ++v) {
      hn::StoreU(sums[v], d, earlier + (group * kSums + v) * kLanes);
      sums[v] = hn::Mul(sums[v], hn::Set(d, factors[group]));
    }
    for (Index other = 0; other < group; ++other) {
#pragma GCC unroll 8
      for (Index v = 0; v < kSums; ++v) {
        sums[v] = hn::MulAdd(hn::Set(d, factors[other]),
                             hn::LoadU(d, earlier + (other * kSums + v) * kLanes), sums[v]);
      }
    }
#pragma GCC unroll 8
    for (Index v = 0; v < kSums; ++v) squares[v] = hn::MulAdd(sums[v], sums[v], squares[v]);
  }
}

}  // namespace

void scan_dense(const Strips& strips, const DenseContrasts& scan, std::span<ContrastSums> sums) {
  for (Index first = 0; first < std::ssize(sums); first += kPackSize) {
    const float* contrasts = scan.packs + first * (scan.nuisance + scan.tested) * strips.rows;
    (scan.nuisance > 0 ? scan_pack<true> : scan_pack<false>)(strips, scan, contrasts, &sums[first]);
  }
}

void scan_groups(const Strips& strips, const GroupContrasts& contrasts,
                 std::span<ContrastSums> sums) {
  const Floats d;
  const Index members = std::ranges::fold_left(contrasts.sizes, Index{0}, std::plus());
  Buffer<float> earlier(contrasts.sizes.size() * kSums * kLanes);
  // A vector of sums and one of maxima for each rearrangement, so that a strip stays in cache.
  Buffer<float> kept(sums.size() * 2 * kLanes, 0.0F);
  for (Index first = 0; first < strips.count * kStripWidth; first += kSums * kLanes) {
    const float* values = strips.values + place_of(first, strips.rows);
    for (Index r = 0; r < std::ssize(sums); ++r) {
      FloatVector squares[kSums];
      square_group_sums(values, strips.rows, contrasts.members + r * members, contrasts,
                        earlier.data(), squares);
      float* own = &kept[r * 2 * kLanes];
      auto total = hn::LoadU(d, own);
      auto largest = hn::LoadU(d, own + kLanes);
#pragma GCC unroll 8
      for (Index v = 0; v < kSums; ++v) {
        total = hn::MulAdd(hn::LoadU(d, strips.weights + first + v * kLanes), squares[v], total);
        largest = hn::Max(largest, squares[v]);
      }
      hn::StoreU(total, d, own);
      hn::StoreU(largest, d, own + kLanes);
    }
  }
  for (Index r = 0; r < std::ssize(sums); ++r) {
    add_to(sums[r], hn::Zero(d), hn::LoadU(d, &kept[r * 2 * kLanes]),
           hn::LoadU(d, &kept[(r * 2 + 1) * kLanes]));
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(scan_dense);
HWY_EXPORT(scan_groups);

void scan_contrasts(const Strips& strips, const DenseContrasts& contrasts,
                    std::span<ContrastSums> sums) {
  HWY_DYNAMIC_DISPATCH(scan_dense)(strips, contrasts, sums);
}

void scan_contrasts(const Strips& strips, const GroupContrasts& contrasts,
                    std::span<ContrastSums> sums) {
  HWY_DYNAMIC_DISPATCH(scan_groups)(strips, contrasts, sums);
}

}  // namespace graphmetry::kernels
#endif
