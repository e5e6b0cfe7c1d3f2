#include "kernels/point_features.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

#include "core/numbers.hpp"
#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/point_features.cpp"
#include <hwy/foreach_target.h>

#include "kernels/column_groups-inl.hpp"
// It needs the vectors above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

/// Below this it is 0, so that no product of features is denormal.
constexpr double kLeastExponent = -100;

template <class D>
HWY_INLINE auto decay(D d, hn::Vec<D> exponent) {
  const auto least = hn::Set(d, kLeastExponent);
  return hn::IfThenElseZero(hn::Gt(exponent, least),
                            hn::Exp(d, hn::Min(hn::Max(exponent, least), hn::Zero(d))));
}

/// Calls `visit(place)` in rising order wherever the mask `test(tag, first)` is set. Gathering the
/// masks in words spares a branch for each vector, which the processor could not foresee.
template <class Test, class Visit>
HWY_INLINE void for_each_where(Index count, const Test& test, const Visit& visit) {
  constexpr Index kWord = 64;
  for (Index start = 0; start < count; start += kWord) {
    std::uint64_t word = 0;
    in_vectors<double>(start, std::min(count, start + kWord), [&](auto d, Index j) HWY_ATTR {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(d, test(d, j), bits.data());
      word |= std::uint64_t{bits[0]} << static_cast<unsigned>(j - start);
    });
    for (; word != 0; word &= word - 1) visit(start + std::countr_zero(word));
  }
}

/// A value that at least `wanted` of the sums reach, and few more: the `wanted`-th largest of the
/// maxima of some strands through the row.
double floor_of_largest(const double* row, const double* offsets, Index count, Index wanted) {
  constexpr Index kStrands = 32;
  std::array<double, kStrands> tops;
  tops.fill(-kInfinity);
  for (Index start = 0; start + kStrands <= count; start += kStrands) {
    in_vectors<double>(0, kStrands, [&](auto d, Index j) HWY_ATTR {
      const auto sum = hn::Add(hn::LoadU(d, row + start + j), hn::LoadU(d, offsets + start + j));
      hn::StoreU(hn::Max(sum, hn::LoadU(d, &tops[j])), d, &tops[j]);
    });
  }
  const hn::ScalableTag<double> d;
  auto floor = hn::Set(d, -kInfinity);
  for (Index j = 0; j < kStrands; j += static_cast<Index>(hn::Lanes(d))) {
    const hn::RebindToSigned<decltype(d)> integers;
    const auto own = hn::LoadU(d, &tops[j]);
    auto missing = hn::Set(integers, wanted - 1);
    for (const double top : tops)
      missing =
          hn::Add(missing, hn::BitCast(integers, hn::VecFromMask(d, hn::Le(own, hn::Set(d, top)))));
    floor = hn::IfThenElse(hn::RebindMask(d, hn::Lt(missing, hn::Zero(integers))),
                           hn::Max(floor, own), floor);
  }
  return hn::GetLane(hn::MaxOfLanes(d, floor));
}

}  // namespace

void waves(double scale, Index count, double* row) {
  in_vectors<double>(0, count, [=](auto d, Index j) HWY_ATTR {
    const auto turns = hn::LoadU(d, row + j);
    const auto angle = hn::Mul(hn::Sub(turns, hn::Round(turns)), hn::Set(d, 2 * std::numbers::pi));
    hn::StoreU(hn::Mul(hn::Cos(d, angle), hn::Set(d, scale)), d, row + j);
    hn::StoreU(hn::Mul(hn::Sin(d, angle), hn::Set(d, scale)), d, row + count + j);
  });
}

void exponentials(const double* offsets, double shift, Index count, double* row) {
  in_vectors<double>(0, count, [=](auto d, Index j) HWY_ATTR {
    const auto sum =
        hn::Add(hn::Add(hn::LoadU(d, row + j), hn::LoadU(d, offsets + j)), hn::Set(d, shift));
    hn::StoreU(decay(d, sum), d, row + j);
  });
}

void laplacian_row(const double* point, Index dimensions, const double* landmarks, Index count,
                   double* row) {
  in_vectors<double>(0, count, [=](auto d, Index j) HWY_ATTR {
    auto sum = hn::Zero(d);
    for (Index c = 0; c < dimensions; ++c)
      sum = hn::Sub(
          sum, hn::Abs(hn::Sub(hn::LoadU(d, landmarks + c * count + j), hn::Set(d, point[c]))));
    hn::StoreU(decay(d, sum), d, row + j);
  });
}

void largest_sums(const double* row, const double* offsets, Index count, Index wanted, int* places,
                  double* sums) {
  std::fill_n(sums, wanted, -kInfinity);
  std::fill_n(places, wanted, 0);
  const double floor = floor_of_largest(row, offsets, count, wanted);
  const auto reaches = [=](auto d, Index j) HWY_ATTR {
    return hn::Ge(hn::Add(hn::LoadU(d, row + j), hn::LoadU(d, offsets + j)), hn::Set(d, floor));
  };
  for_each_where(count, reaches, [=](Index j) {
    const double sum = row[j] + offsets[j];
    if (!(sum > sums[wanted - 1])) return;
    Index k = wanted - 1;
    for (; k > 0 && sum > sums[k - 1]; --k) {
      sums[k] = sums[k - 1];
      places[k] = places[k - 1];
    }
    sums[k] = sum;
    places[k] = static_cast<int>(j);
  });
}

Index nonzero_places(const double* row, Index count, int* places) {
  Index found = 0;
  for_each_where(
      count, [=](auto d, Index j) HWY_ATTR { return hn::Ne(hn::LoadU(d, row + j), hn::Zero(d)); },
      [&](Index j) { places[found++] = static_cast<int>(j); });
  return found;
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(waves);
HWY_EXPORT(exponentials);
HWY_EXPORT(laplacian_row);
HWY_EXPORT(largest_sums);
HWY_EXPORT(nonzero_places);

void waves(double scale, Index count, double* row) {
  HWY_DYNAMIC_DISPATCH(waves)(scale, count, row);
}

void exponentials(const double* offsets, double shift, Index count, double* row) {
  HWY_DYNAMIC_DISPATCH(exponentials)(offsets, shift, count, row);
}

void laplacian_row(const double* point, Index dimensions, const double* landmarks, Index count,
                   double* row) {
  HWY_DYNAMIC_DISPATCH(laplacian_row)(point, dimensions, landmarks, count, row);
}

void largest_sums(const double* row, const double* offsets, Index count, Index wanted, int* places,
                  double* sums) {
  HWY_DYNAMIC_DISPATCH(largest_sums)(row, offsets, count, wanted, places, sums);
}

Index nonzero_places(const double* row, Index count, int* places) {
  return HWY_DYNAMIC_DISPATCH(nonzero_places)(row, count, places);
}

}  // namespace graphmetry::kernels
#endif
