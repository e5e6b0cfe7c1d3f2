#pragma once

#include "population/linear_model.hpp"
#include "population/schedule.hpp"

namespace graphmetry {

/// Covariates with mean 0 and variance 1 under the weights; a constant one becomes 0.
struct Standardized {
  Standardized(const Matrix& covariates, std::span<const double> weights);

  Vector centres;
  Vector scales;
  Matrix values;
};

/// Ridge regression on features of the covariates. As those bend, a start grows in small steps.
class BasisModel final : public LinearModel {
 public:
  /// Graphs count as near each other by their `places`. The matrices must outlive the model.
  BasisModel(const Matrix& features, const Matrix& places, double ridge,
             const AlignedSample& sample, std::span<const double> weights);

  [[nodiscard]] std::vector<Index> outwards_from(std::optional<Index> centre) const override;
  [[nodiscard]] double growth() const override { return kSlowGrowth; }
  [[nodiscard]] std::unique_ptr<DirectModel> reweighted(
      std::span<const double> weights) const override;

 private:
  const Matrix& features_;
  const Matrix& places_;
  double ridge_;
  const AlignedSample& sample_;
};

/// Leaves the loop with an alignment under which the graphs change smoothly with the covariates,
/// by a Gaussian process. It is the start of all regressions that bend.
[[nodiscard]] FrechetMeanResult align_smoothly(AlignAndCompute& loop, const Covariates& covariates);

}  // namespace graphmetry
