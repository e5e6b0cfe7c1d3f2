#pragma once

/// The row scans of the linear assignment solver, for `float` and `double`. Rows need no alignment
/// or padding. `taken` is 0 for a free column and infinite for one that has a row.
namespace graphmetry::kernels {

template <class T>
struct Minimum {
  T value;
  int column;  ///< The first with that value, among the free columns if any of them has it.
};

template <class T>
struct TwoSmallest : Minimum<T> {
  T second;  ///< May equal the first.
};

/// Of `cost[j] - price[j]`.
template <class T>
[[nodiscard]] TwoSmallest<T> two_smallest(const T* cost, const T* price, const T* taken, int count);

/// Lowers each `distance[j]` to `(cost[j] - price[j]) + offset`, and finds the least distance.
template <class T>
[[nodiscard]] Minimum<T> relax(const T* cost, const T* price, T offset, const T* taken, int count,
                               T* distance);

/// Lowers each `minima[j]` to `cost[j]`.
/// @returns false if a cost is NaN or below `-limit`, or finite and above `limit`.
template <class T>
[[nodiscard]] bool lower_minima(const T* cost, T limit, int count, T* minima);

}  // namespace graphmetry::kernels
