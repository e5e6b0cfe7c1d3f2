#include "match/assignment_solver.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "support.hpp"

namespace graphmetry::testing {
namespace {

template <class T>
class AssignmentSolverTest : public ::testing::Test {
 protected:
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  /// Whole numbers, so that sums are exact; few `levels` make many ties.
  Costs<T> draw(int rows, int columns, int levels, double forbidden) {
    values_.resize(Index{rows} * columns);
    for (T& value : values_) {
      value = random_.uniform() < forbidden ? kInfinity : static_cast<T>(random_.below(levels) - 2);
    }
    return {values_.data(), columns, rows, columns};
  }

  static T total(const Costs<T>& costs, std::span<const int> columns) {
    T sum = 0;
    for (int row = 0; row < costs.rows; ++row) sum += costs[row][columns[row]];
    return sum;
  }

  Random random_{8};
  Monitor monitor_;
  std::vector<T> values_;
  AssignmentSolver<T> solver_;
};

using Precisions = ::testing::Types<float, double>;
TYPED_TEST_SUITE(AssignmentSolverTest, Precisions, );

TYPED_TEST(AssignmentSolverTest, AgreesWithBruteForce) {
  on_each_instruction_set([&] {
    for (int trial = 0; trial < 300; ++trial) {
      const int columns = 1 + trial % 6;
      const int rows = trial % 5 == 0 ? 1 + this->random_.below(columns) : columns;
      const auto costs = this->draw(rows, columns, trial % 4 == 0 ? 3 : 100, trial % 7 * 0.1);
      TypeParam best = this->kInfinity;
      Permutation p = identity_permutation(columns);
      do {
        best = std::min(best, this->total(costs, p));
      } while (std::ranges::next_permutation(p).found);
      ASSERT_TRUE(this->solver_.reset_prices(costs));
      ASSERT_EQ(this->solver_.solve(costs, this->monitor_), best < this->kInfinity);
      if (best < this->kInfinity) {
        ASSERT_EQ(this->total(costs, this->solver_.columns()), best);
      }
    }
  });
}

TYPED_TEST(AssignmentSolverTest, PricesProveLargeSolutionsOptimalFromAnyStart) {
  on_each_instruction_set([&] {
    for (int trial = 0; trial < 24; ++trial) {
      const int size = 15 + 5 * trial;
      const auto costs = this->draw(size, size, trial % 3 == 0 ? 4 : 1000, trial % 2 * 0.3);
      auto& prices = this->solver_.prices();
      ASSERT_TRUE(this->solver_.reset_prices(costs));
      for (auto& price : prices)
        price += static_cast<TypeParam>(trial % 4 * this->random_.below(500));
      ASSERT_TRUE(this->solver_.solve(costs, this->monitor_));
      const std::span<const int> chosen = this->solver_.columns();
      ASSERT_EQ(std::set(chosen.begin(), chosen.end()).size(), size);
      for (int i = 0; i < size; ++i) {
        for (int j = 0; j < size; ++j) {
          ASSERT_LE(costs[i][chosen[i]] - prices[chosen[i]], costs[i][j] - prices[j]);
        }
      }
    }
  });
}

TYPED_TEST(AssignmentSolverTest, SeesABadCostAtEveryPlace) {
  on_each_instruction_set([&] {
    for (int place = 0; place < 19; ++place) {
      for (const TypeParam bad : {std::numeric_limits<TypeParam>::quiet_NaN(), -this->kInfinity}) {
        const auto costs = this->draw(2, 19, 9, 0.2);
        this->values_[place] = bad;
        ASSERT_FALSE(this->solver_.reset_prices(costs));
      }
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
