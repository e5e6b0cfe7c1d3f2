#pragma once

#include <cstdint>
#include <span>

#include "graphmetry/core/lazy.hpp"
#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/sparse.hpp"

namespace graphmetry {

/// An order of the rows of a symmetric pattern in which neighbours lie close together in memory and
/// successive rows have like lengths: breadth first from a far node, then by length within windows.
[[nodiscard]] Permutation locality_order(const SparseMatrix& pattern, Monitor& monitor);

/// The factors of `Y = a S X + b X + c Z + d Y`.
struct StepFactors {
  double a = 1;
  double b = 0;
  double c = 0;
  double d = 0;
};

/// `y = a S x + b x + c z + d y`, for row-major blocks of signals in the operator's order. `y` is
/// read only if `d` is not 0, and must not overlap `x`.
template <class T>
struct StepOf {
  StepFactors factors;
  Eigen::Ref<const MatrixOf<T>> x;
  Eigen::Ref<const MatrixOf<T>> z;
  Eigen::Ref<MatrixOf<T>> y;
};

/// A square sparse matrix S, renumbered and laid out for products with blocks of signals. Filters,
/// eigensolvers and conjugate gradients are all made of its steps.
class SparseOperator {
 public:
  /// Row `k` of the operator is row `order[k]` of the matrix. An empty order keeps the rows. With
  /// `scales`, the operator is diag(scales) matrix diag(scales).
  SparseOperator(const SparseMatrix& matrix, Permutation order, Monitor& monitor,
                 const Vector& scales = {});

  [[nodiscard]] Index size() const { return size_; }
  /// With the padding.
  [[nodiscard]] Index entries() const { return starts_.back(); }
  [[nodiscard]] int node(Index row) const {
    return order_.empty() ? static_cast<int>(row) : order_[row];
  }

  /// Has the effect of the steps one after another, for doubles or floats. Where the matrix is a
  /// narrow band, each step follows close behind the last, and finds its data still in the cache.
  template <class T>
  void run(std::span<const StepOf<T>> steps, Monitor& monitor) const;

  void step(const StepFactors& factors, const ConstMatrixRef& x, const MatrixRef& y,
            Monitor& monitor) const {
    const StepOf<double> one{factors, x, x, y};
    run<double>({&one, 1}, monitor);
  }

 private:
  /// Divided by `scale`, to stay in the range of floats.
  struct Floats {
    Buffer<float> values;
    double scale;
  };

  [[nodiscard]] const Floats& floats() const;
  /// Empty unless all values are small whole numbers.
  [[nodiscard]] const Buffer<std::int16_t>& whole_values() const;
  [[nodiscard]] const std::vector<Index>& reach() const;

  Index size_;
  Permutation order_;
  Buffer<Index> starts_;
  Buffer<int> columns_;
  Buffer<double> values_;
  Lazy<Floats> floats_;
  Lazy<Buffer<std::int16_t>> whole_values_;
  Lazy<std::vector<Index>> reach_;
};

}  // namespace graphmetry
