#include "kernels/products.hpp"

#include <algorithm>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>

#include "kernels/outer_products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Square& out) {
  // Terms are added in batches whose rows of `right` stay in cache.
  constexpr int kBatch = 64;
  const int size = out.size();
  const Index stride = out.stride();
  const float* start = base != nullptr ? base->data() : nullptr;
  const float* left_rows[kBatch];
  for (int first = 0; first < size; first += kBatch) {
    const int count = std::min(kBatch, size - first);
    for (int k = 0; k < count; ++k) {
      left_rows[k] = left[order != nullptr ? order[first + k] : first + k];
    }
    const float* right_rows = right[first];
    for (int row = 0; row < size; row += 4) {
      outer_product_rows(
          count, [&](int k) { return left_rows[k]; },
          [&](int k) { return right_rows + k * stride; }, row, size, stride, start, out.data());
    }
    start = out.data();
  }
}

template <int kVectors>
HWY_INLINE void sparse_row_piece(float factor, const SparseSquare& left, const Square& right,
                                 const int* order, int row, Index column, const Square* base,
                                 Square& out) {
  const Floats d;
  FloatVector sums[kVectors];
  for (int v = 0; v < kVectors; ++v) {
    sums[v] = base != nullptr ? hn::Load(d, (*base)[row] + column + v * kLanes) : hn::Zero(d);
  }
  for (int entry = left.row_starts[row]; entry < left.row_starts[row + 1]; ++entry) {
    const int k = left.columns[entry];
    const float* values = right[order != nullptr ? order[k] : k] + column;
    const auto weight = hn::Set(d, factor * left.values[entry]);
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(weight, hn::Load(d, values + v * kLanes), sums[v]);
    }
  }
  for (int v = 0; v < kVectors; ++v) hn::Store(sums[v], d, out[row] + column + v * kLanes);
}

void sparse_product(float factor, const SparseSquare& left, const Square& right, const int* order,
                    const Square* base, Square& out) {
  constexpr int kVectors = 8;
  const int size = out.size();
  // Strip by strip, so that the strip of `right` stays in cache for all rows.
  Index column = 0;
  for (; column + (kVectors - 1) * kLanes < size; column += kVectors * kLanes) {
    for (int row = 0; row < size; ++row) {
      sparse_row_piece<kVectors>(factor, left, right, order, row, column, base, out);
    }
  }
  for (; column < size; column += kLanes) {
    for (int row = 0; row < size; ++row) {
      sparse_row_piece<1>(factor, left, right, order, row, column, base, out);
    }
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(transposed_product);
HWY_EXPORT(sparse_product);

void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Square& out) {
  HWY_DYNAMIC_DISPATCH(transposed_product)(left, order, right, base, out);
}

void sparse_product(float factor, const SparseSquare& left, const Square& right, const int* order,
                    const Square* base, Square& out) {
  HWY_DYNAMIC_DISPATCH(sparse_product)(factor, left, right, order, base, out);
}

}  // namespace graphmetry::kernels
#endif
