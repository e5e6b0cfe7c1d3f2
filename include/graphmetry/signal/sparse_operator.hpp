#pragma once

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

/// A square sparse matrix S, renumbered and laid out for products with blocks of signals. Filters,
/// eigensolvers and conjugate gradients are all made of its `step`.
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

  /// `y = a S x + b x + c z + d y` in one pass, for signals in the operator's order. `y` is read
  /// only if `d` is not 0, and must not overlap `x`.
  void step(const StepFactors& factors, const ConstMatrixRef& x, const ConstMatrixRef& z,
            MatrixRef y, Monitor& monitor) const;
  void step(const StepFactors& factors, const ConstFloatMatrixRef& x, const ConstFloatMatrixRef& z,
            Eigen::Ref<FloatMatrix> y, Monitor& monitor) const;

  /// `y = S x`, in the operator's order.
  void multiply(const ConstMatrixRef& x, const MatrixRef& y, Monitor& monitor) const {
    step({}, x, x, y, monitor);
  }

 private:
  /// Divided by `scale`, to stay in the range of floats.
  struct Floats {
    Buffer<float> values;
    double scale;
  };

  template <class T>
  void run(const T* values, const StepFactors& factors, const Eigen::Ref<const MatrixOf<T>>& x,
           const Eigen::Ref<const MatrixOf<T>>& z, Eigen::Ref<MatrixOf<T>>& y,
           Monitor& monitor) const;

  Index size_;
  Permutation order_;
  Buffer<Index> starts_;
  Buffer<int> columns_;
  Buffer<double> values_;
  Lazy<Floats> floats_;
};

}  // namespace graphmetry
