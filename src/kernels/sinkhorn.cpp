#include "kernels/sinkhorn.hpp"

#include <limits>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sinkhorn.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

void exponentiate_rows(const Square& scores, float beta, const float* potentials, Range rows,
                       Square& out) {
  const Floats d;
  const int size = scores.size();
  const auto floor = hn::Set(d, -40.0F);
  for (int u = rows.begin; u < rows.end; ++u) {
    const float* from = scores[u];
    float* to = out[u];
    auto largest = hn::Set(d, -std::numeric_limits<float>::infinity());
    for (Index i = 0; i < size; i += kLanes) {
      const auto logit =
          hn::MulAdd(hn::Set(d, beta), hn::Load(d, from + i), hn::Load(d, potentials + i));
      hn::Store(logit, d, to + i);
      largest = hn::Max(largest, logit);
    }
    largest = hn::MaxOfLanes(d, largest);
    for (Index i = 0; i < size; i += kLanes) {
      const auto logit = hn::Sub(hn::Load(d, to + i), largest);
      hn::Store(hn::IfThenElseZero(hn::Gt(logit, floor), hn::Exp(d, hn::Max(logit, floor))), d,
                to + i);
    }
  }
}

HWY_INLINE FloatVector reciprocal_of_product(const float* row, const float* scales, int size) {
  const Floats d;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  Index i = 0;
  for (; i + kLanes < size; i += 2 * kLanes) {
    even = hn::MulAdd(hn::Load(d, row + i), hn::Load(d, scales + i), even);
    odd = hn::MulAdd(hn::Load(d, row + i + kLanes), hn::Load(d, scales + i + kLanes), odd);
  }
  if (i < size) even = hn::MulAdd(hn::Load(d, row + i), hn::Load(d, scales + i), even);
  return hn::Div(hn::Set(d, 1.0F), hn::SumOfLanes(d, hn::Add(even, odd)));
}

void add_normalised_rows(const Square& matrix, const float* column_scales, Range rows,
                         float* column_sums) {
  const Floats d;
  const int size = matrix.size();
  for (int u = rows.begin; u < rows.end; ++u) {
    const float* row = matrix[u];
    const auto scale = reciprocal_of_product(row, column_scales, size);
    for (Index i = 0; i < size; i += kLanes) {
      hn::Store(hn::MulAdd(scale, hn::Load(d, row + i), hn::Load(d, column_sums + i)), d,
                column_sums + i);
    }
  }
}

void scale_rows(const float* column_scales, Range rows, Square& matrix) {
  const Floats d;
  const int size = matrix.size();
  for (int u = rows.begin; u < rows.end; ++u) {
    float* row = matrix[u];
    const auto scale = reciprocal_of_product(row, column_scales, size);
    for (Index i = 0; i < size; i += kLanes) {
      const auto value =
          hn::Mul(hn::Mul(hn::Load(d, row + i), hn::Load(d, column_scales + i)), scale);
      // Products of smaller entries would be denormal numbers, which are very slow.
      hn::Store(hn::IfThenElseZero(hn::Gt(value, hn::Set(d, 1e-9F)), value), d, row + i);
    }
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(exponentiate_rows);
HWY_EXPORT(add_normalised_rows);
HWY_EXPORT(scale_rows);

void exponentiate_rows(const Square& scores, float beta, const float* potentials, Range rows,
                       Square& out) {
  HWY_DYNAMIC_DISPATCH(exponentiate_rows)(scores, beta, potentials, rows, out);
}

void add_normalised_rows(const Square& matrix, const float* column_scales, Range rows,
                         float* column_sums) {
  HWY_DYNAMIC_DISPATCH(add_normalised_rows)(matrix, column_scales, rows, column_sums);
}

void scale_rows(const float* column_scales, Range rows, Square& matrix) {
  HWY_DYNAMIC_DISPATCH(scale_rows)(column_scales, rows, matrix);
}

}  // namespace graphmetry::kernels
#endif
