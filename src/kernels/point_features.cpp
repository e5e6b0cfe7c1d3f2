#include "kernels/point_features.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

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
  std::fill_n(sums, wanted, -std::numeric_limits<double>::infinity());
  std::fill_n(places, wanted, 0);
  in_vectors<double>(0, count, [=](auto d, Index first) HWY_ATTR {
    const auto group = hn::Add(hn::LoadU(d, row + first), hn::LoadU(d, offsets + first));
    if (hn::AllFalse(d, hn::Gt(group, hn::Set(d, sums[wanted - 1])))) return;
    for (Index j = first; j < first + static_cast<Index>(hn::Lanes(d)); ++j) {
      const double sum = row[j] + offsets[j];
      if (!(sum > sums[wanted - 1])) continue;
      Index k = wanted - 1;
      for (; k > 0 && sum > sums[k - 1]; --k) {
        sums[k] = sums[k - 1];
        places[k] = places[k - 1];
      }
      sums[k] = sum;
      places[k] = static_cast<int>(j);
    }
  });
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(waves);
HWY_EXPORT(exponentials);
HWY_EXPORT(laplacian_row);
HWY_EXPORT(largest_sums);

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

}  // namespace graphmetry::kernels
#endif
