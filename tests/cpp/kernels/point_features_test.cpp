#include "kernels/point_features.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/random.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

/// Whole numbers below `levels`, so that few levels give many ties and zeros.
std::vector<double> draw_row(int count, double levels, Random& random) {
  std::vector<double> row(count);
  for (double& value : row) value = std::floor(levels * random.uniform());
  return row;
}

TEST(PointFeatures, LargestSumsAreTheFirstOfAStableSort) {
  on_each_instruction_set([] {
    Random random(1);
    for (const int count : {1, 6, 31, 32, 33, 64, 77, 512, 515}) {
      for (const double levels : {1.0, 3.0, 1e6}) {
        const std::vector<double> row = draw_row(count, levels, random);
        const std::vector<double> offsets = draw_row(count, -levels, random);
        Permutation order = identity_permutation(count);
        std::ranges::stable_sort(order, std::greater(), [&](int j) { return row[j] + offsets[j]; });
        for (const int wanted : {1, std::min(6, count), count}) {
          std::vector<int> places(wanted);
          std::vector<double> sums(wanted);
          kernels::largest_sums(row.data(), offsets.data(), count, wanted, places.data(),
                                sums.data());
          EXPECT_EQ(places, Permutation(order.begin(), order.begin() + wanted));
          EXPECT_EQ(sums.back(), row[places.back()] + offsets[places.back()]);
        }
      }
    }
  });
}

TEST(PointFeatures, NonzeroPlacesAreListedInOrder) {
  on_each_instruction_set([] {
    Random random(2);
    for (const int count : {0, 1, 7, 64, 65, 203}) {
      const std::vector<double> row = draw_row(count, 2, random);
      Permutation expected = identity_permutation(count);
      std::erase_if(expected, [&](int j) { return row[j] == 0; });
      std::vector<int> places(count);
      places.resize(kernels::nonzero_places(row.data(), count, places.data()));
      EXPECT_EQ(places, expected);
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
