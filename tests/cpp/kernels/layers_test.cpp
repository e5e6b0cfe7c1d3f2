#include "kernels/layers.hpp"

#include <Eigen/Core>
#include <cmath>

#include "support.hpp"

namespace graphmetry::testing {
namespace {

TEST(Layers, DropoutHasItsRateAndOneMaskEverywhere) {
  constexpr int kCount = 100'003;
  const std::vector<float> ones(kCount, 1);
  std::vector<float> first;
  on_each_instruction_set([&] {
    std::vector<float> out(kCount);
    kernels::drop({0.75F, 5}, ones.data(), 0, 777, out.data());
    kernels::drop({0.75F, 5}, ones.data(), 777, kCount, out.data());
    if (first.empty()) first = out;
    EXPECT_EQ(out, first);
  });
  EXPECT_NEAR(static_cast<double>(std::ranges::count(first, 4.0F)) / kCount, 0.25, 0.005);
  for (const int lag : {1, 2, 16, 32}) {
    double together = 0;
    for (int i = lag; i < kCount; ++i) together += first[i] * first[i - lag] / kCount;
    EXPECT_NEAR(together, 1, 0.05);
  }
}

TEST(Layers, AdamFollowsItsDefinition) {
  on_each_instruction_set([] {
    constexpr int kCount = 23;
    Random random(0);
    std::vector<float> weights(kCount, 1);
    std::vector<float> gradient(kCount);
    std::vector<float> means(kCount);
    std::vector<float> squares(kCount);
    Eigen::ArrayXd w = Eigen::ArrayXd::Ones(kCount);
    Eigen::ArrayXd m = 0 * w;
    Eigen::ArrayXd v = m;
    for (int step = 0; step < 5; ++step) {
      for (float& value : gradient) value = static_cast<float>(random.normal());
      const Eigen::ArrayXd g =
          Eigen::Map<Eigen::ArrayXf>(gradient.data(), kCount).cast<double>() + 0.5 * w;
      m = 0.9 * m + 0.1 * g;
      v = 0.999 * v + 0.001 * g * g;
      w -= 0.01 * m / (v.sqrt() + 1e-3);
      kernels::adam({0.01F, 1e-3F, 0.5F}, 0, kCount, gradient.data(), means.data(), squares.data(),
                    weights.data());
    }
    for (int i = 0; i < kCount; ++i) EXPECT_NEAR(weights[i], w[i], 1e-4);
    EXPECT_EQ(gradient, std::vector<float>(kCount));
  });
}

}  // namespace
}  // namespace graphmetry::testing
