#include "learn/network/layer.hpp"

namespace graphmetry {
namespace {

void step(const Pass& pass, const StepFactors& factors, const Rows& x, const Rows& z,
          const Rows& y) {
  auto target = y.matrix();
  const StepOf<float> one{factors, x.matrix(), z.matrix(), target};
  pass.batch.matrix->run<float>({&one, 1}, pass.monitor);
}

/// S is symmetric, so expanding and combining are each other's adjoints. Going forward it is the
/// narrower of input and output that S is applied to.
class PolynomialLayer final : public NetworkLayer {
 public:
  PolynomialLayer(ParameterLayout& layout, Index inputs, Width outputs, int lowest, int highest)
      : lowest_(lowest),
        highest_(highest),
        outputs_(outputs.all),
        terms_(highest + 1),
        expanded_(highest + 1),
        mixed_(highest + 1) {
    for (int k = lowest; k <= highest; ++k) thetas_.push_back(layout.add(inputs, outputs));
  }

  Rows forward(const Pass& pass, const LayerInput& x) override {
    if (narrows(x)) {
      return combine(pass, x.rows, outputs_, [&](int k, const Rows& out) {
        multiply_rows(x, theta(k).in(pass.weights), Write::set, out, pass.monitor);
      });
    }
    expand(pass, x);
    const Rows out = output_.shaped(x.rows, outputs_);
    for (int k = lowest_; k <= highest_; ++k)
      multiply_rows({terms_[k]}, theta(k).in(pass.weights), k > lowest_ ? Write::add : Write::set,
                    out, pass.monitor);
    return out;
  }

  Rows backward(const Pass& pass, const LayerInput& x, const Rows& gradient,
                bool to_input) override {
    if (narrows(x)) expand(pass, gradient);
    for (int k = lowest_; k <= highest_; ++k) {
      add_weight_gradient(narrows(x) ? x : LayerInput{terms_[k]}, narrows(x) ? terms_[k] : gradient,
                          theta(k).in(pass.gradients), pass.monitor);
    }
    if (!to_input) return {};
    if (!narrows(x)) {
      return combine(pass, x.rows, x.width, [&](int k, const Rows& out) {
        multiply_back(gradient, theta(k).in(pass.weights), Write::set, out, pass.monitor);
      });
    }
    const Rows out = output_.shaped(x.rows, x.width);
    for (int k = lowest_; k <= highest_; ++k)
      multiply_back(terms_[k], theta(k).in(pass.weights), k > lowest_ ? Write::add : Write::set,
                    out, pass.monitor);
    return out;
  }

 private:
  [[nodiscard]] bool narrows(const LayerInput& x) const {
    return x.starts != nullptr || x.width > outputs_;
  }
  [[nodiscard]] const Parameter& theta(int k) const { return thetas_[k - lowest_]; }

  /// Sets the terms to T_k(S) x.
  void expand(const Pass& pass, const Rows& x) {
    terms_[0] = x;
    for (int k = 1; k <= highest_; ++k) {
      terms_[k] = expanded_[k].shaped(x.rows, x.width);
      step(pass, k == 1 ? StepFactors{} : StepFactors{.a = 2, .c = -1}, terms_[k - 1],
           terms_[std::max(0, k - 2)], terms_[k]);
    }
  }

  /// The sum of T_k(S) y_k by Clenshaw's rule, where `make(k, y)` sets y_k.
  template <class Make>
  Rows combine(const Pass& pass, Index rows, Index width, const Make& make) {
    Rows next;
    Rows after;
    for (int k = highest_; k >= 0; --k) {
      const Rows y = mixed_[k % 3].shaped(rows, width);
      if (k >= lowest_) make(k, y);
      const bool two = k + 2 <= highest_;
      if (k < highest_)
        step(pass, {.a = k > 0 ? 2.0 : 1.0, .c = two ? -1.0 : 0.0, .d = k >= lowest_ ? 1.0 : 0.0},
             next, two ? after : next, y);
      after = std::exchange(next, y);
    }
    return next;
  }

  int lowest_;
  int highest_;
  Index outputs_;
  std::vector<Parameter> thetas_;
  std::vector<Rows> terms_;
  std::vector<Scratch> expanded_;
  std::vector<Scratch> mixed_;
  Scratch output_;
};

}  // namespace

std::unique_ptr<NetworkLayer> polynomial_layer(ParameterLayout& layout, Index inputs, Width outputs,
                                               int lowest, int highest) {
  return std::make_unique<PolynomialLayer>(layout, inputs, outputs, lowest, highest);
}

}  // namespace graphmetry
