#pragma once

#include <new>
#include <vector>

#include "graphmetry/core/types.hpp"

namespace graphmetry::kernels {

/// Floats in the widest vector of any supported instruction set.
inline constexpr int kWidestLanes = 16;

[[nodiscard]] constexpr int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

template <class T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{kWidestLanes * sizeof(float)};

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* data, std::size_t /*count*/) { ::operator delete(data, kAlignment); }
  bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

/// A row-major n x n float matrix, padded so that kernels need no remainder loops: the rows to a
/// multiple of 4 and each row to whole vectors. Kernels expect zeros in the padding of operands.
class Square {
 public:
  Square() = default;
  explicit Square(int size) { resize(size); }

  [[nodiscard]] static constexpr int stride_for(int size) {
    const int stride = round_up(size, kWidestLanes);
    // Rows a multiple of 512 bytes apart would share a few cache sets.
    return stride % 128 == 0 ? stride + kWidestLanes : stride;
  }

  /// Keeps the entries if the size is unchanged, and zeroes them otherwise.
  void resize(int size) {
    if (size == size_) return;
    size_ = size;
    stride_ = stride_for(size);
    values_.assign(stride_ * round_up(size, 4), 0.0F);
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] float* data() { return values_.data(); }
  [[nodiscard]] const float* data() const { return values_.data(); }
  [[nodiscard]] float* operator[](Index row) { return data() + row * stride_; }
  [[nodiscard]] const float* operator[](Index row) const { return data() + row * stride_; }

 private:
  int size_ = 0;
  Index stride_ = 0;
  AlignedVector<float> values_;
};

/// Some rows or columns of a `Square`. It begins at a multiple of `kWidestLanes`, and ends at one
/// or at the last.
struct Range {
  int begin;
  int end;
};

/// The non-zero entries of a square matrix, row by row.
struct SparseSquare {
  std::vector<int> row_starts;
  std::vector<int> columns;
  std::vector<float> values;
};

[[nodiscard]] inline SparseSquare to_sparse(const Square& dense) {
  SparseSquare sparse{{0}, {}, {}};
  for (int i = 0; i < dense.size(); ++i) {
    for (int j = 0; j < dense.size(); ++j) {
      if (dense[i][j] == 0) continue;
      sparse.columns.push_back(j);
      sparse.values.push_back(dense[i][j]);
    }
    sparse.row_starts.push_back(static_cast<int>(sparse.columns.size()));
  }
  return sparse;
}

}  // namespace graphmetry::kernels
