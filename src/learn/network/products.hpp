#pragma once

#include <functional>

#include "graphmetry/core/linalg.hpp"
#include "kernels/layers.hpp"

// The products of a layer, in parallel blocks that do not depend on the threads. The caller holds a
// `SerialBlas`.

namespace graphmetry {

/// A contiguous matrix in memory that another owns.
struct Rows {
  float* data = nullptr;
  Index rows = 0;
  Index width = 0;

  [[nodiscard]] float* row(Index i) const { return data + i * width; }
  [[nodiscard]] Index size() const { return rows * width; }
  [[nodiscard]] Eigen::Map<FloatMatrix> matrix() const { return {data, rows, width}; }
};

/// Memory that serves batch after batch.
class Scratch {
 public:
  /// With its entries not yet set.
  Rows shaped(Index rows, Index width) {
    if (rows * width > std::ssize(values_))
      values_ = Buffer<float>(rows * width + rows * width / 8);
    return {values_.data(), rows, width};
  }

 private:
  Buffer<float> values_;
};

/// A layer's input. If it has `starts` it is sparse, and the data are its values.
struct LayerInput : Rows {
  const int* starts = nullptr;
  const int* columns = nullptr;
};

enum class Write { set, add };

/// `x * weights`.
void multiply_rows(const LayerInput& x, const Rows& weights, Write write, const Rows& out,
                   Monitor& monitor);

/// `gradient * transpose(weights)`.
void multiply_back(const Rows& gradient, const Rows& weights, Write write, const Rows& out,
                   Monitor& monitor);

/// `out += transpose(x) * gradient`.
void add_weight_gradient(const LayerInput& x, const Rows& gradient, const Rows& out,
                         Monitor& monitor);

/// Runs `body(begin, end)` on blocks of rows that take `work` multiply-adds together.
void for_row_blocks(Index rows, Index work, Monitor& monitor,
                    const std::function<void(Index, Index)>& body);

/// The same with `body(begin, end, sum)`, which adds to a matrix like `out`; all is added to that.
void sum_row_blocks(Index rows, Index work, const Rows& out, Monitor& monitor,
                    const std::function<void(Index, Index, float*)>& body);

/// What an entry of a pass through memory counts for, in multiply-adds of a dense product.
inline constexpr Index kPassWork = 8;

}  // namespace graphmetry
