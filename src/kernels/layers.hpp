#pragma once

#include <cstdint>

#include "graphmetry/core/types.hpp"

/// The parts of a network's layers that are neither BLAS nor the operator step. Matrices are
/// row-major and contiguous, with `width` columns, and each call takes the rows `begin` to `end -
/// 1`.
namespace graphmetry::kernels {

struct SparseRows {
  const int* starts;
  const int* columns;
  const float* values;
};

/// `out = x * weights`, or `out +=`.
void multiply_sparse(SparseRows x, Index begin, Index end, const float* weights, Index width,
                     bool add, float* out);

/// `out += transpose(x) * right`.
void add_sparse_transposed(SparseRows x, Index begin, Index end, const float* right, Index width,
                           float* out);

/// Whether an entry is dropped depends on the key and on its place alone, so no mask is stored.
struct Dropout {
  float rate = 0;
  std::uint32_t key = 0;
};

/// On the entries `begin` to `end - 1` of a flat array.
void drop(Dropout dropout, const float* values, Index begin, Index end, float* out);

/// tanh, or else the identity whose negative part is multiplied by `slope`; and then dropout.
struct Pointwise {
  bool tanh;
  float slope;
  Dropout dropout;
};

/// `values = f(values + bias)`.
void activate(const Pointwise& f, const float* bias, Index begin, Index end, Index width,
              float* values);

/// Takes `gradient` from the `outputs` of `activate` back to its values, and adds to the bias's.
void deactivate(const Pointwise& f, const float* outputs, Index begin, Index end, Index width,
                float* gradient, float* bias_gradient);

struct AdamStep {
  float rate;     ///< With both corrections for the start at zero.
  float epsilon;  ///< With that of the squares.
  float decay;    ///< Times the weight, is added to its gradient.
};

inline constexpr float kAdamMemory = 0.9F;
inline constexpr float kAdamSquaresMemory = 0.999F;

/// On flat arrays. It leaves the gradient at zero.
void adam(AdamStep step, Index begin, Index end, float* gradient, float* means, float* squares,
          float* weights);

}  // namespace graphmetry::kernels
