#include "kernels/products.hpp"

#include <algorithm>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/products.cpp"
#include <hwy/foreach_target.h>

#include "kernels/outer_products-inl.hpp"
#include "kernels/transposed_load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Range rows, Square& out) {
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
    for (int row = rows.begin; row < rows.end; row += 4) {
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
                    const Square* base, Range columns, Square& out) {
  constexpr int kVectors = 8;
  const int size = out.size();
  // Strip by strip, so that the strip of `right` stays in cache for all rows.
  Index column = columns.begin;
  for (; column + (kVectors - 1) * kLanes < columns.end; column += kVectors * kLanes) {
    for (int row = 0; row < size; ++row) {
      sparse_row_piece<kVectors>(factor, left, right, order, row, column, base, out);
    }
  }
  for (; column < columns.end; column += kLanes) {
    for (int row = 0; row < size; ++row) {
      sparse_row_piece<1>(factor, left, right, order, row, column, base, out);
    }
  }
}

/// Reads the tile at (row, column) transposed.
HWY_INLINE void load_tile(const Square& matrix, int row, int column, float* tile) {
  alignas(64) static constexpr float kZeros[kWidestLanes] = {};
  const float* rows[kWidestLanes];
  for (int r = 0; r < kWidestLanes; ++r) {
    rows[r] = row + r < matrix.size() ? matrix[row + r] + column : kZeros;
  }
  for (Index r = 0; r < kWidestLanes; r += kLanes) {
    for (Index c = 0; c < kWidestLanes; c += 4) {
      FloatVector columns[4];
      load_transposed(rows + r, c, columns);
      for (Index k = 0; k < 4; ++k)
        hn::Store(columns[k], Floats(), tile + (c + k) * kWidestLanes + r);
    }
  }
}

HWY_INLINE void store_tile(const float* tile, int row, int column, Square& matrix) {
  for (Index r = 0; r < std::min(kWidestLanes, matrix.size() - row); ++r) {
    for (Index c = 0; c < kWidestLanes; c += kLanes) {
      hn::Store(hn::Load(Floats(), tile + r * kWidestLanes + c), Floats(),
                matrix[row + r] + column + c);
    }
  }
}

void transpose_in_place(Range rows, Square& matrix) {
  alignas(64) float lower[kWidestLanes * kWidestLanes];
  alignas(64) float upper[kWidestLanes * kWidestLanes];
  for (int j = 0; j < rows.end; j += kWidestLanes) {
    for (int i = std::max(j, rows.begin); i < rows.end; i += kWidestLanes) {
      load_tile(matrix, i, j, lower);
      load_tile(matrix, j, i, upper);
      store_tile(lower, j, i, matrix);
      store_tile(upper, i, j, matrix);
    }
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(transposed_product);
HWY_EXPORT(sparse_product);
HWY_EXPORT(transpose_in_place);

void transposed_product(const Square& left, const int* order, const Square& right,
                        const Square* base, Range rows, Square& out) {
  HWY_DYNAMIC_DISPATCH(transposed_product)(left, order, right, base, rows, out);
}

void sparse_product(float factor, const SparseSquare& left, const Square& right, const int* order,
                    const Square* base, Range columns, Square& out) {
  HWY_DYNAMIC_DISPATCH(sparse_product)(factor, left, right, order, base, columns, out);
}

void transpose_in_place(Range rows, Square& matrix) {
  HWY_DYNAMIC_DISPATCH(transpose_in_place)(rows, matrix);
}

}  // namespace graphmetry::kernels
#endif
