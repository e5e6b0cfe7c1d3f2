#pragma once

#include <cstdint>

#include "graphmetry/core/types.hpp"

namespace graphmetry::kernels {

inline constexpr Index kSliceRows = 8;

/// So many valid entries must follow a matrix's last one, since the kernels read ahead.
inline constexpr Index kStreamAhead = 256;

/// A square matrix in slices of `kSliceRows` rows. A slice is padded with zeros to its longest row
/// and stored column by column, so one vector holds an entry of each row and loops have few exits.
template <class T>
struct Sliced {
  Index rows;
  const Index* starts;  ///< Of each slice in `columns` and `values`, and their end.
  const int* columns;
  const T* values;
  /// The same values if all are small whole numbers, as in an unweighted graph; or null. One signal
  /// waits for memory, and then reads half as much.
  const std::int16_t* whole_values = nullptr;
};

/// Row-major signals, with `stride` numbers from each row to the next.
template <class T>
struct Strided {
  T* data;
  Index stride;

  [[nodiscard]] T* at(Index row, Index column) const { return data + row * stride + column; }
};

/// `y = a S x + b x + c z + d y`, on `width` signals. `z` is read only if `c` is not 0, and `y`
/// only if `d` is not 0. `y` must not overlap `x`.
template <class T>
struct Step {
  T a, b, c, d;
  Strided<const T> x;
  Strided<const T> z;
  Strided<T> y;
  Index width;
};

/// The rows of `step` in the slices `begin` to `end - 1`.
void sparse_step(const Sliced<double>& matrix, const Step<double>& step, Index begin, Index end);
void sparse_step(const Sliced<float>& matrix, const Step<float>& step, Index begin, Index end);

}  // namespace graphmetry::kernels
