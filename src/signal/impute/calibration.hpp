#pragma once

#include <array>
#include <vector>

#include "signal/impute/gap_field.hpp"

namespace graphmetry {

/// Turns the model's variances into standard deviations that held for the hidden readings. There is
/// a factor for each node and one for each kind of gap, drawn towards the common one where cases
/// are few.
class Calibration {
 public:
  struct Case {
    GapField::Gap gap;
    double score;  ///< The size of the error over the root of the model's variance.
  };

  Calibration(int n_nodes, std::vector<Case> cases);

  /// NaN if there were no cases.
  [[nodiscard]] double deviation(const GapField::Gap& gap, double variance) const;

 private:
  // Gaps differ by their depth, and by whether the neighbours are missing too: the model is too
  // sure of what all nodes have in common.
  static constexpr int kDepths = 6;
  static constexpr int kKinds = 2 * kDepths;
  [[nodiscard]] static int kind_of(const GapField::Gap& gap);
  void fit_nodes(std::vector<Case>& cases);

  std::vector<double> by_node_;
  std::array<double, kKinds> by_kind_{};
};

}  // namespace graphmetry
