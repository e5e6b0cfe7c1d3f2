#include "kernels/sinkhorn.hpp"

#include <limits>

#include "kernels/squares.hpp"

namespace graphmetry::testing {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

TEST(Sinkhorn, StepsAgreeWithTheDefinition) {
  on_each_instruction_set([] {
    Random random(3);
    for (const int size : kSizes) {
      kernels::Square scores = random_square(size, random);
      if (size > 1) scores[0][1] = -kInfinity;
      kernels::AlignedVector<float> potentials(scores.stride(), -kInfinity);
      kernels::AlignedVector<float> scales(scores.stride());
      kernels::AlignedVector<float> sums(scores.stride());
      for (int i = 0; i < size; ++i) {
        potentials[i] = static_cast<float>(100 + random.normal());
        scales[i] = static_cast<float>(0.5 + random.uniform());
      }
      const auto weight = [&](int u, int i) {
        return std::exp(3.0 * scores[u][i] + potentials[i]) * scales[i];
      };
      std::vector<double> row_sums(size);
      for (int u = 0; u < size; ++u) {
        for (int i = 0; i < size; ++i) row_sums[u] += weight(u, i);
      }

      kernels::Square plan(size);
      kernels::exponentiate_rows(scores, 3, potentials.data(), {0, size}, plan);
      kernels::add_normalised_rows(plan, scales.data(), {0, size}, sums.data());
      kernels::scale_rows(scales.data(), {0, size}, plan);
      EXPECT_LT(largest_error(plan, [&](int u, int i) { return weight(u, i) / row_sums[u]; }),
                1e-5);
      for (int i = 0; i < size; ++i) {
        double column_sum = 0;
        for (int u = 0; u < size; ++u) column_sum += plan[u][i];
        EXPECT_NEAR(sums[i] * scales[i], column_sum, 1e-4);
      }
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
