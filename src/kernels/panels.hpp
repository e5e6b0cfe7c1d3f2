#pragma once

#include <array>
#include <span>

#include "graphmetry/core/types.hpp"

namespace graphmetry::kernels {

/// A row-major panel of 1, 2, 4 or 8 signals is treated as a flat array, in which entry `i` belongs
/// to lane `i % kPanelLanes`. Each lane then holds a part of one signal.
inline constexpr Index kPanelLanes = 8;
using LaneValues = std::array<double, kPanelLanes>;

/// The sum of `x[i] * y[i]` in each lane.
[[nodiscard]] LaneValues lane_dots(const double* x, const double* y, Index size);

/// `y = keep * y + add * x`, with the factors of each entry's lane.
void lane_update(double* y, const LaneValues& keep, const double* x, const LaneValues& add,
                 Index size);

/// `outputs[j] += sum over k of weights[j * inputs.size() + k] * inputs[k]`, on the entries `begin`
/// to `end - 1`. Unless `accumulate` is set, the outputs are overwritten instead.
template <class T>
struct Mixture {
  std::span<T* const> outputs;
  std::span<T* const> inputs;
  const T* weights;
  bool accumulate;
};

void mix(const Mixture<double>& mixture, Index begin, Index end);
void mix(const Mixture<float>& mixture, Index begin, Index end);

}  // namespace graphmetry::kernels
