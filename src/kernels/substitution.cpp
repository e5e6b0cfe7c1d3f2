#include "kernels/substitution.hpp"

#include "kernels/highway_config.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/substitution.cpp"
#include <hwy/foreach_target.h>

#include "kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace graphmetry::kernels::HWY_NAMESPACE {
namespace {

/// Some steps together, so that each remaining node's row of the panel is fetched once for all.
struct Steps {
  const int* own;
  const int* others;
  Index count;
  const double* multipliers;  ///< Of the first step and the first other node.
  Index stride;
};

template <Index kWidth>
class Substitution {
 public:
  explicit Substitution(double* panel) : panel_(panel) {}

  void run(const Factor& factor) const {
    const SparseMatrix& rows = factor.multipliers;
    const auto step = [&](Index p) {
      return Steps{&factor.nodes[p], rows.columns.data() + rows.starts[p], rows.length(p),
                   rows.values.data() + rows.starts[p], 0};
    };
    for (Index p = 0; p < std::ssize(factor.nodes); ++p) forward<1>(step(p));
    for (Index p = std::ssize(factor.nodes) - 1; p >= 0; --p)
      backward<1>(step(p), &factor.inverse_pivots[p]);
  }

  void run(const BlockFactor& factor) const {
    const int* nodes = factor.nodes.data();
    const double* values = factor.values.data();
    const auto steps_from = [&](Index first, Index count, Index width) {
      return Steps{nodes + first, nodes + first + count, width - first - count,
                   values + first * width + first + count, width};
    };
    for (const auto [steps, width] : factor.blocks) {
      Index p = 0;
      for (; p + kTogether <= steps; p += kTogether)
        forward<kTogether>(steps_from(p, kTogether, width));
      for (; p < steps; ++p) forward<1>(steps_from(p, 1, width));
      nodes += width;
      values += Index{steps} * width;
    }
    for (Index b = std::ssize(factor.blocks) - 1; b >= 0; --b) {
      const Index width = factor.blocks[b].width;
      Index p = factor.blocks[b].steps;
      nodes -= width;
      values -= p * width;
      while (p % kTogether != 0) {
        --p;
        backward<1>(steps_from(p, 1, width), values + p * (width + 1));
      }
      while ((p -= kTogether) >= 0)
        backward<kTogether>(steps_from(p, kTogether, width), values + p * (width + 1));
    }
  }

 private:
  using Tag = hn::CappedTag<double, kWidth>;
  using Lanes = hn::Vec<Tag>;
  static constexpr Index kTogether = 4;
  static constexpr Index kSize = hn::MaxLanes(Tag());
  static constexpr Index kVectors = kWidth / kSize;

  [[nodiscard]] Lanes load(Index node, Index v) const {
    return hn::LoadU(Tag(), panel_ + node * kWidth + v * kSize);
  }
  void store(Lanes lanes, Index node, Index v) const {
    hn::StoreU(lanes, Tag(), panel_ + node * kWidth + v * kSize);
  }
  /// The later steps of `steps` are its other nodes from `-kSteps + 1` on.
  static Lanes multiplier(const Steps& steps, Index step, Index other) {
    return hn::Set(Tag(), steps.multipliers[step * steps.stride + other]);
  }

  template <Index kSteps>
  HWY_INLINE void forward(const Steps& steps) const {
    Lanes own[kSteps][kVectors];
    for (Index k = 0; k < kSteps; ++k) {
      for (Index v = 0; v < kVectors; ++v) {
        own[k][v] = load(steps.own[k], v);
        for (Index j = 0; j < k; ++j)
          own[k][v] = hn::MulAdd(multiplier(steps, j, k - kSteps), own[j][v], own[k][v]);
        if (k > 0) store(own[k][v], steps.own[k], v);
      }
    }
    for (Index e = 0; e < steps.count; ++e) {
      const Index node = steps.others[e];
      for (Index v = 0; v < kVectors; ++v) {
        Lanes sum = load(node, v);
        for (Index k = 0; k < kSteps; ++k)
          sum = hn::MulAdd(multiplier(steps, k, e), own[k][v], sum);
        store(sum, node, v);
      }
    }
  }

  template <Index kSteps>
  HWY_INLINE void backward(const Steps& steps, const double* inverse_pivots) const {
    Lanes own[kSteps][kVectors];
    for (Index k = 0; k < kSteps; ++k) {
      const Lanes inverse = hn::Set(Tag(), inverse_pivots[k * (steps.stride + 1)]);
      for (Index v = 0; v < kVectors; ++v) own[k][v] = hn::Mul(inverse, load(steps.own[k], v));
    }
    // Backwards, so that memory is read in one direction and the newest value is needed last.
    for (Index e = steps.count - 1; e >= 0; --e) {
      for (Index v = 0; v < kVectors; ++v) {
        const Lanes other = load(steps.others[e], v);
        for (Index k = 0; k < kSteps; ++k)
          own[k][v] = hn::MulAdd(multiplier(steps, k, e), other, own[k][v]);
      }
    }
    for (Index k = kSteps - 1; k >= 0; --k) {
      for (Index v = 0; v < kVectors; ++v) {
        store(own[k][v], steps.own[k], v);
        for (Index j = 0; j < k; ++j)
          own[j][v] = hn::MulAdd(multiplier(steps, j, k - kSteps), own[k][v], own[j][v]);
      }
    }
  }

  double* panel_;
};

template <class AnyFactor>
void at_width(const AnyFactor& factor, double* panel, Index width) {
  if (width == 1) Substitution<1>(panel).run(factor);
  if (width == 2) Substitution<2>(panel).run(factor);
  if (width == 4) Substitution<4>(panel).run(factor);
  if (width == 8) Substitution<8>(panel).run(factor);
}

}  // namespace

void substitute_steps(const Factor& factor, double* panel, Index width) {
  at_width(factor, panel, width);
}

void substitute_blocks(const BlockFactor& factor, double* panel, Index width) {
  at_width(factor, panel, width);
}

}  // namespace graphmetry::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmetry::kernels {

HWY_EXPORT(substitute_steps);
HWY_EXPORT(substitute_blocks);

void substitute(const Factor& factor, double* panel, Index width) {
  HWY_DYNAMIC_DISPATCH(substitute_steps)(factor, panel, width);
}

void substitute(const BlockFactor& factor, double* panel, Index width) {
  HWY_DYNAMIC_DISPATCH(substitute_blocks)(factor, panel, width);
}

}  // namespace graphmetry::kernels
#endif
