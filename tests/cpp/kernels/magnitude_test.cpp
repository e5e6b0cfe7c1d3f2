#include "kernels/magnitude.hpp"

#include <limits>

#include "support.hpp"

namespace graphmetry::testing {
namespace {

TEST(Magnitude, FindsTheLargestOrNaNAtEveryPlace) {
  on_each_instruction_set([] {
    EXPECT_EQ(kernels::largest_magnitude({}), 0);
    for (int place = 0; place < 21; ++place) {
      std::vector<double> values(21, 2.0);
      values[place] = -3;
      EXPECT_EQ(kernels::largest_magnitude(values), 3);
      values[(place + 5) % 21] = std::numeric_limits<double>::infinity();
      values[place] = -std::numeric_limits<double>::quiet_NaN();
      EXPECT_TRUE(std::isnan(kernels::largest_magnitude(values)));
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
