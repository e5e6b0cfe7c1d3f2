#include "kernels/layers.hpp"

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/layers.cpp"
#include <hwy/foreach_target.h>

#include "kernels/column_groups-inl.hpp"
// It needs the vectors above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

/// 0 or 1 / (1 - rate), for the entries from `place` on.
template <class D>
HWY_INLINE auto dropout_factors(D d, Dropout dropout, Index place) {
  const hn::RebindToUnsigned<D> du;
  const hn::RebindToSigned<D> di;
  auto x = hn::Add(hn::Iota(du, 0), hn::Set(du, static_cast<std::uint32_t>(place)));
  x = hn::Add(hn::Mul(x, hn::Set(du, 0x9e3779b1U)), hn::Set(du, dropout.key));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(du, 0x85ebca6bU));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(du, 0xc2b2ae35U));
  const auto uniform = hn::ConvertTo(d, hn::BitCast(di, hn::ShiftRight<8>(x)));
  return hn::IfThenZeroElse(hn::Lt(uniform, hn::Set(d, dropout.rate * 0x1p24F)),
                            hn::Set(d, 1 / (1 - dropout.rate)));
}

/// Numbers that fade away would become denormal, which many processors take long over.
template <class D>
HWY_INLINE auto flushed(D d, hn::Vec<D> values) {
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(values), hn::Set(d, 1e-16F)), values);
}

}  // namespace

void multiply_sparse(SparseRows x, Index begin, Index end, const float* weights, Index width,
                     bool add, float* out) {
  in_vectors(0, width, [=](auto d, Index column) HWY_ATTR {
    const auto term = [=](Index e, auto sum) HWY_ATTR {
      return hn::MulAdd(hn::Set(d, x.values[e]),
                        hn::LoadU(d, weights + x.columns[e] * width + column), sum);
    };
    for (Index row = begin; row < end; ++row) {
      float* target = out + row * width + column;
      auto even = add ? hn::LoadU(d, target) : hn::Zero(d);
      auto odd = hn::Zero(d);
      Index e = x.starts[row];
      const Index last = x.starts[row + 1];
      for (; e + 1 < last; e += 2) {
        even = term(e, even);
        odd = term(e + 1, odd);
      }
      if (e < last) even = term(e, even);
      hn::StoreU(hn::Add(even, odd), d, target);
    }
  });
}

void add_sparse_transposed(SparseRows x, Index begin, Index end, const float* right, Index width,
                           float* out) {
  in_vectors(0, width, [=](auto d, Index column) HWY_ATTR {
    for (Index row = begin; row < end; ++row) {
      const auto factor = hn::LoadU(d, right + row * width + column);
      if (hn::AllTrue(d, hn::Eq(factor, hn::Zero(d)))) continue;
      for (Index e = x.starts[row], last = x.starts[row + 1]; e < last; ++e) {
        float* target = out + x.columns[e] * width + column;
        hn::StoreU(hn::MulAdd(hn::Set(d, x.values[e]), factor, hn::LoadU(d, target)), d, target);
      }
    }
  });
}

void drop(Dropout dropout, const float* values, Index begin, Index end, float* out) {
  in_vectors(begin, end, [=](auto d, Index place) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, values + place), dropout_factors(d, dropout, place)), d,
               out + place);
  });
}

void activate(const Pointwise& given, const float* bias, Index begin, Index end, Index width,
              float* values) {
  in_vectors(0, width, [=, f = given](auto d, Index column) HWY_ATTR {
    const auto shift = hn::LoadU(d, bias + column);
    for (Index place = begin * width + column; place < end * width; place += width) {
      auto x = hn::Add(hn::LoadU(d, values + place), shift);
      x = f.tanh ? hn::Tanh(d, x)
                 : hn::IfThenElse(hn::Gt(x, hn::Zero(d)), x, hn::Mul(x, hn::Set(d, f.slope)));
      if (f.dropout.rate > 0) x = hn::Mul(x, dropout_factors(d, f.dropout, place));
      hn::StoreU(x, d, values + place);
    }
  });
}

void deactivate(const Pointwise& given, const float* outputs, Index begin, Index end, Index width,
                float* gradient, float* bias_gradient) {
  in_vectors(0, width, [=, f = given](auto d, Index column) HWY_ATTR {
    const auto one = hn::Set(d, 1);
    auto sum = hn::Zero(d);
    for (Index place = begin * width + column; place < end * width; place += width) {
      const auto y = hn::Mul(hn::LoadU(d, outputs + place), hn::Set(d, 1 - f.dropout.rate));
      auto slope = f.tanh ? hn::NegMulAdd(y, y, one)
                          : hn::IfThenElse(hn::Gt(y, hn::Zero(d)), one, hn::Set(d, f.slope));
      if (f.dropout.rate > 0) slope = hn::Mul(slope, dropout_factors(d, f.dropout, place));
      const auto result = hn::Mul(slope, hn::LoadU(d, gradient + place));
      hn::StoreU(result, d, gradient + place);
      sum = hn::Add(sum, result);
    }
    hn::StoreU(hn::Add(sum, hn::LoadU(d, bias_gradient + column)), d, bias_gradient + column);
  });
}

void adam(AdamStep step, Index begin, Index end, float* gradient, float* means, float* squares,
          float* weights) {
  in_vectors(begin, end, [=](auto d, Index i) HWY_ATTR {
    const auto blend = [=](float memory, const float* old, auto now) HWY_ATTR {
      return hn::MulAdd(hn::Set(d, memory), hn::Sub(hn::LoadU(d, old), now), now);
    };
    const auto weight = hn::LoadU(d, weights + i);
    const auto slope = hn::MulAdd(hn::Set(d, step.decay), weight, hn::LoadU(d, gradient + i));
    const auto kept = flushed(d, slope);
    const auto mean = flushed(d, blend(kAdamMemory, means + i, kept));
    const auto square =
        blend(kAdamSquaresMemory, squares + i, hn::MulAdd(kept, kept, hn::Set(d, 1e-30F)));
    const auto move = hn::Div(mean, hn::Add(hn::Sqrt(square), hn::Set(d, step.epsilon)));
    hn::StoreU(hn::Zero(d), d, gradient + i);
    hn::StoreU(mean, d, means + i);
    hn::StoreU(square, d, squares + i);
    hn::StoreU(flushed(d, hn::NegMulAdd(hn::Set(d, step.rate), move, weight)), d, weights + i);
  });
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(multiply_sparse);
HWY_EXPORT(add_sparse_transposed);
HWY_EXPORT(drop);
HWY_EXPORT(activate);
HWY_EXPORT(deactivate);
HWY_EXPORT(adam);

void multiply_sparse(SparseRows x, Index begin, Index end, const float* weights, Index width,
                     bool add, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply_sparse)(x, begin, end, weights, width, add, out);
}

void add_sparse_transposed(SparseRows x, Index begin, Index end, const float* right, Index width,
                           float* out) {
  HWY_DYNAMIC_DISPATCH(add_sparse_transposed)(x, begin, end, right, width, out);
}

void drop(Dropout dropout, const float* values, Index begin, Index end, float* out) {
  HWY_DYNAMIC_DISPATCH(drop)(dropout, values, begin, end, out);
}

void activate(const Pointwise& f, const float* bias, Index begin, Index end, Index width,
              float* values) {
  HWY_DYNAMIC_DISPATCH(activate)(f, bias, begin, end, width, values);
}

void deactivate(const Pointwise& f, const float* outputs, Index begin, Index end, Index width,
                float* gradient, float* bias_gradient) {
  HWY_DYNAMIC_DISPATCH(deactivate)(f, outputs, begin, end, width, gradient, bias_gradient);
}

void adam(AdamStep step, Index begin, Index end, float* gradient, float* means, float* squares,
          float* weights) {
  HWY_DYNAMIC_DISPATCH(adam)(step, begin, end, gradient, means, squares, weights);
}

}  // namespace graphmetry::kernels
#endif
