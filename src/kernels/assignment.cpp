#include "kernels/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/assignment.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

template <class T>
constexpr T kInfinity = std::numeric_limits<T>::infinity();

template <class D>
HWY_INLINE auto smallest_lane(D d, hn::Vec<D> values) {
  return hn::GetLane(hn::MinOfLanes(d, values));
}

/// The first column at which `values(d, j)` equals `wanted`, or `count` if there is none.
template <class T, class Values>
HWY_INLINE int find_column(T wanted, int count, const Values& values) {
  const hn::ScalableTag<T> d;
  const hn::CappedTag<T, 1> one;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  int j = 0;
  for (; j + lanes <= count; j += lanes) {
    const auto equal = hn::Eq(values(d, j), hn::Set(d, wanted));
    if (!hn::AllFalse(d, equal)) return j + static_cast<int>(hn::FindFirstTrue(d, equal));
  }
  while (j < count && hn::GetLane(values(one, j)) != wanted) ++j;
  return j;
}

template <class T>
HWY_INLINE TwoSmallest<T> two_smallest(const T* cost, const T* price, const T* taken, int count) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const auto reduced = [&](auto tag, int j) HWY_ATTR {
    return hn::Sub(hn::LoadU(tag, cost + j), hn::LoadU(tag, price + j));
  };
  auto firsts = hn::Set(d, kInfinity<T>);
  auto seconds = firsts;
  int j = 0;
  for (; j + lanes <= count; j += lanes) {
    const auto values = reduced(d, j);
    seconds = hn::Min(seconds, hn::Max(firsts, values));
    firsts = hn::Min(firsts, values);
  }
  T first = smallest_lane(d, firsts);
  const auto holds_first = hn::Eq(firsts, hn::Set(d, first));
  T second = hn::CountTrue(d, holds_first) > 1
                 ? first
                 : smallest_lane(d, hn::IfThenElse(holds_first, seconds, firsts));
  for (; j < count; ++j) {
    const T value = cost[j] - price[j];
    second = std::min(second, std::max(first, value));
    first = std::min(first, value);
  }
  if (first == second) {
    const int column = find_column(first, count, [&](auto tag, int at) HWY_ATTR {
      return hn::Add(reduced(tag, at), hn::LoadU(tag, taken + at));
    });
    if (column < count) return {{first, column}, second};
  }
  return {{first, find_column(first, count, reduced)}, second};
}

template <class T>
HWY_INLINE Minimum<T> relax(const T* cost, const T* price, T offset, const T* taken, int count,
                            T* distance) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  auto least = hn::Set(d, kInfinity<T>);
  auto least_free = least;
  int j = 0;
  for (; j + lanes <= count; j += lanes) {
    const auto through =
        hn::Add(hn::Sub(hn::LoadU(d, cost + j), hn::LoadU(d, price + j)), hn::Set(d, offset));
    const auto shortest = hn::Min(hn::LoadU(d, distance + j), through);
    hn::StoreU(shortest, d, distance + j);
    least = hn::Min(least, shortest);
    least_free = hn::Min(least_free, hn::Add(shortest, hn::LoadU(d, taken + j)));
  }
  T value = smallest_lane(d, least);
  T free_value = smallest_lane(d, least_free);
  for (; j < count; ++j) {
    distance[j] = std::min(distance[j], (cost[j] - price[j]) + offset);
    value = std::min(value, distance[j]);
    free_value = std::min(free_value, distance[j] + taken[j]);
  }
  if (free_value == value) {
    return {value, find_column(value, count, [&](auto tag, int at) HWY_ATTR {
              return hn::Add(hn::LoadU(tag, distance + at), hn::LoadU(tag, taken + at));
            })};
  }
  return {value, find_column(value, count, [&](auto tag, int at) HWY_ATTR {
            return hn::LoadU(tag, distance + at);
          })};
}

template <class T>
HWY_INLINE bool lower_minima(const T* cost, T limit, int count, T* minima) {
  const auto lower = [&](auto d, int& j) HWY_ATTR {
    const auto lanes = static_cast<int>(hn::Lanes(d));
    auto valid = hn::FirstN(d, lanes);
    for (; j + lanes <= count; j += lanes) {
      const auto values = hn::LoadU(d, cost + j);
      hn::StoreU(hn::Min(hn::LoadU(d, minima + j), values), d, minima + j);
      valid = hn::And(valid, hn::Or(hn::Le(hn::Abs(values), hn::Set(d, limit)),
                                    hn::Eq(values, hn::Set(d, kInfinity<T>))));
    }
    return hn::AllTrue(d, valid);
  };
  int j = 0;
  const bool valid = lower(hn::ScalableTag<T>(), j);
  return lower(hn::CappedTag<T, 1>(), j) && valid;
}

// Highway exports plain functions, so each type gets its own.
#define GRAPHMETRY_INSTANCES(T)                                                               \
  TwoSmallest<T> two_smallest_##T(const T* cost, const T* price, const T* taken, int count) { \
    return two_smallest(cost, price, taken, count);                                           \
  }                                                                                           \
  Minimum<T> relax_##T(const T* cost, const T* price, T offset, const T* taken, int count,    \
                       std::add_pointer_t<T> distance) {                                      \
    return relax(cost, price, offset, taken, count, distance);                                \
  }                                                                                           \
  bool lower_minima_##T(const T* cost, T limit, int count, std::add_pointer_t<T> minima) {    \
    return lower_minima(cost, limit, count, minima);                                          \
  }
GRAPHMETRY_INSTANCES(float)
GRAPHMETRY_INSTANCES(double)
#undef GRAPHMETRY_INSTANCES

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

#define GRAPHMETRY_DISPATCHERS(T)                                                         \
  HWY_EXPORT(two_smallest_##T);                                                           \
  HWY_EXPORT(relax_##T);                                                                  \
  HWY_EXPORT(lower_minima_##T);                                                           \
  template <>                                                                             \
  TwoSmallest<T> two_smallest(const T* cost, const T* price, const T* taken, int count) { \
    return HWY_DYNAMIC_DISPATCH(two_smallest_##T)(cost, price, taken, count);             \
  }                                                                                       \
  template <>                                                                             \
  Minimum<T> relax(const T* cost, const T* price, T offset, const T* taken, int count,    \
                   std::add_pointer_t<T> distance) {                                      \
    return HWY_DYNAMIC_DISPATCH(relax_##T)(cost, price, offset, taken, count, distance);  \
  }                                                                                       \
  template <>                                                                             \
  bool lower_minima(const T* cost, T limit, int count, std::add_pointer_t<T> minima) {    \
    return HWY_DYNAMIC_DISPATCH(lower_minima_##T)(cost, limit, count, minima);            \
  }
GRAPHMETRY_DISPATCHERS(float)
GRAPHMETRY_DISPATCHERS(double)

}  // namespace graphmetry::kernels
#endif
