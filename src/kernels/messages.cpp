#include "kernels/messages.hpp"

#include <algorithm>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/messages.cpp"
#include <hwy/foreach_target.h>

#include "kernels/column_groups-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

template <class D>
HWY_INLINE auto own_part(D d, const Messages& m, Index node, Index column) {
  return hn::Add(hn::LoadU(d, m.own + node * m.width + column), hn::LoadU(d, m.bias + column));
}

/// Before the relu.
template <class D>
HWY_INLINE auto message(D d, const Messages& m, hn::Vec<D> own, Index link, Index column) {
  auto sum = hn::Add(own, hn::LoadU(d, m.other + m.sources[link] * m.width + column));
  for (Index c = 0; c < m.edge_dim; ++c) {
    sum = hn::MulAdd(hn::Set(d, m.features[link * m.edge_dim + c]),
                     hn::LoadU(d, m.edge_weights + c * m.width + column), sum);
  }
  return sum;
}

HWY_INLINE float factor_of(const Messages& m, Index node) {
  return m.factor > 0 ? m.factor
                      : 1 / static_cast<float>(std::max(1, m.starts[node + 1] - m.starts[node]));
}

template <class D>
HWY_INLINE void add_to(D d, float* target, hn::Vec<D> values) {
  hn::StoreU(hn::Add(hn::LoadU(d, target), values), d, target);
}

}  // namespace

void pool_messages(const Messages& messages, Index begin, Index end, float* pooled) {
  in_vectors(0, messages.width, [=, m = messages](auto d, Index column) HWY_ATTR {
    for (Index node = begin; node < end; ++node) {
      const auto own = own_part(d, m, node, column);
      auto kept = hn::Zero(d);
      for (Index link = m.starts[node], last = m.starts[node + 1]; link < last; ++link) {
        const auto next = message(d, m, own, link, column);
        kept = m.largest ? hn::Max(kept, next) : hn::Add(kept, hn::ZeroIfNegative(next));
      }
      if (!m.largest) kept = hn::Mul(kept, hn::Set(d, factor_of(m, node)));
      hn::StoreU(kept, d, pooled + node * m.width + column);
    }
  });
}

void unpool_messages(const Messages& messages, Index nodes, Index begin, Index end,
                     const float* pooled, const float* gradient, MessageGradients out) {
  in_vectors(begin, end, [=, m = messages](auto d, Index column) HWY_ATTR {
    auto total = hn::Zero(d);
    for (Index node = 0; node < nodes; ++node) {
      const Index place = node * m.width + column;
      const auto own = own_part(d, m, node, column);
      const auto kept = hn::LoadU(d, pooled + place);
      auto left =
          hn::Mul(hn::LoadU(d, gradient + place), hn::Set(d, m.largest ? 1 : factor_of(m, node)));
      auto sum = hn::Zero(d);
      for (Index link = m.starts[node], last = m.starts[node + 1]; link < last; ++link) {
        const auto next = message(d, m, own, link, column);
        auto share = hn::IfThenElseZero(hn::Gt(next, hn::Zero(d)), left);
        if (m.largest) {
          // Of equal messages, the first takes it all.
          share = hn::IfThenElseZero(hn::Eq(next, kept), share);
          left = hn::Sub(left, share);
        }
        sum = hn::Add(sum, share);
        add_to(d, out.other + m.sources[link] * m.width + column, share);
        for (Index c = 0; c < m.edge_dim; ++c) {
          add_to(d, out.edge_weights + c * m.width + column,
                 hn::Mul(share, hn::Set(d, m.features[link * m.edge_dim + c])));
        }
      }
      hn::StoreU(sum, d, out.own + place);
      total = hn::Add(total, sum);
    }
    add_to(d, out.bias + column, total);
  });
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(pool_messages);
HWY_EXPORT(unpool_messages);

void pool_messages(const Messages& messages, Index begin, Index end, float* pooled) {
  HWY_DYNAMIC_DISPATCH(pool_messages)(messages, begin, end, pooled);
}

void unpool_messages(const Messages& messages, Index nodes, Index begin, Index end,
                     const float* pooled, const float* gradient, MessageGradients out) {
  HWY_DYNAMIC_DISPATCH(unpool_messages)(messages, nodes, begin, end, pooled, gradient, out);
}

}  // namespace graphmetry::kernels
#endif
