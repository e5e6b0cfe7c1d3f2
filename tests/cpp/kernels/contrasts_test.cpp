#include "kernels/contrasts.hpp"

#include "graphmetry/core/linalg.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

using kernels::kPackSize;
using kernels::kStripWidth;

constexpr Index kRows = 7;
constexpr Index kStrips = 4;

struct Variables {
  explicit Variables(Random& random)
      : values(kRows, kStrips * kStripWidth), weights(values.cols()) {
    for (float& value : values.reshaped()) value = static_cast<float>(0.2 * random.normal());
    for (float& weight : weights) weight = static_cast<float>(random.uniform());
    for (Index strip = 0; strip < kStrips; ++strip) {
      const FloatMatrix part = values.middleCols(strip * kStripWidth, kStripWidth);
      stored.insert(stored.end(), part.data(), part.data() + part.size());
    }
  }

  [[nodiscard]] kernels::Strips strips() const {
    return {stored.data(), weights.data(), kStrips, kRows};
  }

  void expect(const kernels::ContrastSums& sums, const FloatMatrix& contrasts,
              Index nuisance) const {
    const FloatMatrix squares = (contrasts * values).cwiseAbs2();
    const Eigen::VectorXf first = squares.topRows(nuisance).colwise().sum();
    const Eigen::VectorXf tested = squares.bottomRows(squares.rows() - nuisance).colwise().sum();
    EXPECT_NEAR(sums.nuisance, weights.dot(first), 1e-4);
    EXPECT_NEAR(sums.tested, weights.dot(tested), 1e-4);
    EXPECT_NEAR(sums.largest, (tested.array() / (1 - first.array())).maxCoeff(), 1e-5);
  }

  FloatMatrix values;
  Eigen::VectorXf weights;
  std::vector<float> stored;
};

TEST(Contrasts, DenseOnesAgreeWithAMatrixProduct) {
  on_each_instruction_set([] {
    Random random(1);
    const Variables variables(random);
    for (const Index nuisance : {0, 2}) {
      FloatMatrix packs(Index{2} * 3 * kRows, kPackSize);
      for (float& value : packs.reshaped()) value = static_cast<float>(0.2 * random.normal());
      std::vector<kernels::ContrastSums> sums(2 * kPackSize);
      kernels::scan_contrasts(variables.strips(),
                              kernels::DenseContrasts{packs.data(), nuisance, 3 - nuisance}, sums);
      for (Index r = 0; r < std::ssize(sums); ++r) {
        const Eigen::VectorXf own =
            packs.col(r % kPackSize).segment(r / kPackSize * 3 * kRows, 3 * kRows);
        variables.expect(sums[r], FloatMatrix::Map(own.data(), 3, kRows), nuisance);
      }
    }
  });
}

TEST(Contrasts, GroupSumsAgreeWithAMatrixProduct) {
  on_each_instruction_set([] {
    Random random(2);
    const Variables variables(random);
    const std::vector<int> sizes = {1, 3};
    const std::vector<int> members = {6, 0, 2, 3, 1, 4, 5, 6};
    const FloatMatrix mixture{{0.5F, 0}, {-0.3F, 0.7F}};
    std::vector<kernels::ContrastSums> sums(2);
    kernels::scan_contrasts(variables.strips(),
                            kernels::GroupContrasts{members.data(), sizes, mixture.data()}, sums);
    for (Index r = 0; r < 2; ++r) {
      FloatMatrix groups = FloatMatrix::Zero(2, kRows);
      for (Index m = 0; m < 4; ++m) groups(std::min<Index>(m, 1), members[4 * r + m]) = 1;
      variables.expect(sums[r], mixture * groups, 0);
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
