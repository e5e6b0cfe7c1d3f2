#include "population/basis_model.hpp"

#include <algorithm>

#include "population/aligned_sample.hpp"

namespace graphmetry {
namespace {

/// From a ridge beside the sum over the graphs that count to one beside their mean.
double per_graph(double ridge, std::span<const double> weights) {
  return ridge /
         static_cast<double>(std::ranges::count_if(weights, [](double w) { return w > 0; }));
}

}  // namespace

Standardized::Standardized(const Matrix& covariates, std::span<const double> weights) {
  const Eigen::Map<const Vector> weight(weights.data(), covariates.rows());
  centres = covariates.transpose() * weight;
  values = covariates.rowwise() - centres.transpose();
  scales = (weight.cwiseSqrt().asDiagonal() * values).colwise().stableNorm();
  const auto varies = (scales.array() > 1e-14 * centres.array().abs()).eval();
  scales = varies.select(scales, 1);
  values = values * varies.select(scales.cwiseInverse(), 0).asDiagonal();
}

BasisModel::BasisModel(const Matrix& features, const Matrix& places, double ridge,
                       const AlignedSample& sample, std::span<const double> weights)
    : LinearModel(regression_design({features}, weights, per_graph(ridge, weights)), weights,
                  sample.shape(), sample.options().node_weight),
      features_(features),
      places_(places),
      ridge_(ridge),
      sample_(sample) {}

std::vector<Index> BasisModel::outwards_from(std::optional<Index> centre) const {
  return outwards_by(places_, centre);
}

std::unique_ptr<DirectModel> BasisModel::reweighted(std::span<const double> weights) const {
  return std::make_unique<BasisModel>(features_, places_, ridge_, sample_, weights);
}

}  // namespace graphmetry
