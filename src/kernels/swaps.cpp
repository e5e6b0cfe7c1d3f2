#include "kernels/swaps.hpp"

#include <algorithm>
#include <limits>

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/swaps.cpp"
#include <hwy/foreach_target.h>

#include "kernels/outer_products-inl.hpp"
#include "kernels/transposed_load-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {

HWY_INLINE void subtract_rows(const float* first, const float* second, Index count, float* out) {
  const Floats d;
  for (Index i = 0; i < count; i += kLanes) {
    hn::Store(hn::Sub(hn::Load(d, first + i), hn::Load(d, second + i)), d, out + i);
  }
}

/// Adds to the field the updates of `kViews` views in one pass over it.
template <int kViews>
HWY_INLINE void update_field(SwapState& state, const View* views, int r, int s) {
  const int size = state.field.size();
  const Index stride = state.field.stride();
  float* field = state.field.data();
  float* by_node = state.differences.data();
  float* by_slot = by_node + 2 * stride;
  for (int f = 0; f < kViews; ++f) {
    subtract_rows(views[f].graph[state.node_at[s]], views[f].graph[state.node_at[r]], size,
                  by_node + f * stride);
    subtract_rows(views[f].target[r], views[f].target[s], size, by_slot + f * stride);
  }
  // Long rows are worth a branch: in a sparse graph most nodes touch neither of the two.
  const bool skip_zeros = size > 48;
  const auto is_zero = [](float value) { return value == 0; };
  for (int row = 0; row < size; row += 4) {
    const float* first = by_node + row;
    const float* last = first + (kViews - 1) * stride;
    if (skip_zeros && std::all_of(first, first + 4, is_zero) &&
        std::all_of(last, last + 4, is_zero)) {
      continue;
    }
    HWY_ASSUME(field != nullptr);
    outer_product_rows(
        kViews, [&](int f) { return by_node + f * stride; },
        [&](int f) { return by_slot + f * stride; }, row, size, stride, field, field);
  }
}

void apply_swap(SwapState& state, int r, int s) {
  for (Square& placed : state.placed) {
    const Index stride = placed.stride();
    float* row = placed.data();
    for (int u = placed.size(); u > 0; --u, row += stride) std::swap(row[r], row[s]);
  }
  std::size_t f = 0;
  for (; f + 1 < state.views.size(); f += 2) update_field<2>(state, &state.views[f], r, s);
  if (f < state.views.size()) update_field<1>(state, &state.views[f], r, s);
  std::swap(state.node_at[r], state.node_at[s]);
}

/// Scans slots [column, column + kLanes) against slots [first_row, end_row).
template <bool kBarred, bool kOneLayer>
HWY_INLINE void scan_strip(SwapState& state, Index column, int first_row, int end_row,
                           const Square* barred_until, float now) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  const Index stride = state.field.stride();
  const float* field = state.field.data();
  const int* node_at = state.node_at.data();
  const float* own = state.own_field.data();
  const float* first_target = kOneLayer ? state.views[0].target.data() + column : nullptr;
  const float* first_placed = kOneLayer ? state.placed[0].data() + column : nullptr;
  const float* strip_rows[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    strip_rows[lane] = field + node_at[column + lane] * stride;
  }
  const auto strip_own = hn::Load(d, own + column);
  const bool fresh = first_row <= column;
  const auto never = hn::Set(d, -std::numeric_limits<float>::infinity());
  auto best = fresh ? never : hn::Load(d, state.best_gain.data() + column);
  auto partner = fresh ? hn::Zero(di) : hn::Load(di, state.best_partner.data() + column);
  for (int row = first_row; row < end_row; row += 4) {
    FloatVector moved_there[4];
    load_transposed(strip_rows, row, moved_there);
    for (int c = 0; c < 4; ++c) {
      const int slot = row + c;
      const Index node_row = node_at[slot] * stride;
      const auto moved_here = hn::Load(d, field + node_row + column);
      auto gain =
          hn::Add(hn::Sub(moved_here, strip_own), hn::Sub(moved_there[c], hn::Set(d, own[slot])));
      if constexpr (kOneLayer) {
        gain = hn::MulAdd(hn::Load(d, first_target + slot * stride),
                          hn::Load(d, first_placed + node_row), gain);
      } else {
        for (std::size_t f = 0; f < state.placed.size(); ++f) {
          gain = hn::MulAdd(hn::Load(d, state.views[f].target[slot] + column),
                            hn::Load(d, state.placed[f].data() + node_row + column), gain);
        }
      }
      if constexpr (kBarred) {
        const auto until = hn::Load(d, (*barred_until)[slot] + column);
        gain = hn::IfThenElse(hn::Gt(until, hn::Set(d, now)), never, gain);
      }
      partner = hn::IfThenElse(hn::RebindMask(di, hn::Gt(gain, best)), hn::Set(di, slot), partner);
      best = hn::Max(best, gain);
    }
  }
  hn::Store(best, d, state.best_gain.data() + column);
  hn::Store(partner, di, state.best_partner.data() + column);
}

template <bool kBarred, bool kOneLayer>
HWY_INLINE void scan_triangle(SwapState& state, const Square* barred_until, float now) {
  // A band of rows at a time: the field is read both along and across its rows.
  constexpr int kBand = 64;
  const int size = state.field.size();
  for (int i = 0; i < size; ++i) state.own_field[i] = state.field[state.node_at[i]][i];
  for (int band = 0; band < size; band += kBand) {
    const int end = std::min(size, band + kBand);
    for (int column = 0; column < end; column += kLanes) {
      scan_strip<kBarred, kOneLayer>(state, column, std::max(band, column / 4 * 4), end,
                                     barred_until, now);
    }
  }
}

void scan_swaps(SwapState& state, const Square* barred_until, float now) {
  const bool one_layer = state.placed.size() == 1;
  if (barred_until != nullptr) {
    one_layer ? scan_triangle<true, true>(state, barred_until, now)
              : scan_triangle<true, false>(state, barred_until, now);
  } else {
    one_layer ? scan_triangle<false, true>(state, barred_until, now)
              : scan_triangle<false, false>(state, barred_until, now);
  }
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(apply_swap);
HWY_EXPORT(scan_swaps);

void apply_swap(SwapState& state, int r, int s) { HWY_DYNAMIC_DISPATCH(apply_swap)(state, r, s); }

void scan_swaps(SwapState& state, const Square* barred_until, float now) {
  HWY_DYNAMIC_DISPATCH(scan_swaps)(state, barred_until, now);
}

}  // namespace graphmetry::kernels
#endif
