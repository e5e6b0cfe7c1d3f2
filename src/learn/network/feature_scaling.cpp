#include "learn/network/feature_scaling.hpp"

#include <cmath>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"

namespace graphmetry {
namespace {

constexpr int kFewestSparseColumns = 32;
constexpr double kMostSparseShare = 0.1;
/// A column that varies by less than this part of its size is constant.
constexpr double kRounding = 1e-12;

using Array = Eigen::ArrayXd;

void check_finite(Index row, int column, double value) {
  require(std::isfinite(value), "feature ", column, " of row ", row, " is ", value);
}

template <class Visit>
void for_all(const Features& features, Monitor& monitor, const Visit& visit) {
  for (Index row = 0; row < features.rows(); ++row) {
    features.for_row(row, [&](int column, double value) { visit(row, column, value); });
    monitor.poll(64);
  }
}

}  // namespace

void fit_feature_scaling(const Features& features, const NetworkOptions& options,
                         InputScaling& scaling, Monitor& monitor) {
  const auto rows = static_cast<double>(features.rows());
  const int width = features.columns();
  Array counts = Array::Zero(width);
  Array largest = counts;
  Array means = counts;
  for_all(features, monitor, [&](Index row, int column, double value) {
    check_finite(row, column, value);
    ++counts[column];
    largest[column] = std::max(largest[column], std::abs(value));
    means[column] += value / rows;
  });
  scaling.sparse = width >= kFewestSparseColumns && counts.sum() <= kMostSparseShare * rows * width;
  scaling.centres.setZero(width);
  scaling.scales.setOnes(width);
  if (!options.scale_features) return;

  const auto full = 2 * counts > rows;
  const Array centres = full.select(means, 0);
  const Array units = (largest > 1e-300).select(largest.inverse(), 0);
  Array squares = (rows - counts) * (centres * units).square();
  for_all(features, monitor, [&](Index /*row*/, int column, double value) {
    const double apart = value * units[column] - centres[column] * units[column];
    squares[column] += apart * apart;
  });
  const Array spreads = (squares / full.select(rows, counts.max(1))).sqrt();
  // A constant stays, since the layers spread it by the degrees.
  const auto varies = spreads > kRounding * std::sqrt(rows);
  scaling.centres = varies.select(centres, 0);
  scaling.scales = varies.select(units / spreads, units);
  if (scaling.sparse && counts.sum() > 0) scaling.scales *= rows / full.select(rows, counts).sum();
}

FeatureRows scaled_features(const Features& features, const InputScaling& scaling,
                            Monitor& monitor) {
  const int width = features.columns();
  require(width == scaling.scales.size() && width == scaling.centres.size(),
          "the network was trained on ", scaling.scales.size(), " features; got ", width);
  const auto scaled = [&](Index row, int column, double value) {
    check_finite(row, column, value);
    return static_cast<float>((value - scaling.centres[column]) * scaling.scales[column]);
  };
  Eigen::RowVectorXf absent = -scaling.centres.cwiseProduct(scaling.scales).cast<float>();
  FeatureRows out{features.rows(), width, scaling.sparse};
  if (!scaling.sparse) {
    out.values.resize(features.rows() * width);
    parallel_rows(features.rows(), monitor, [&](Index row) {
      Eigen::Map<Eigen::RowVectorXf> target(out.values.data() + row * width, width);
      target = absent;
      features.for_row(
          row, [&](int column, double value) { target[column] = scaled(row, column, value); });
    });
    return out;
  }
  std::vector<int> centred;
  for (int column = 0; column < width; ++column) {
    if (scaling.centres[column] != 0) centred.push_back(column);
  }
  Eigen::RowVectorXf pending = absent;
  const auto push = [&](int column, float value) {
    out.columns.push_back(column);
    out.values.push_back(value);
  };
  for (Index row = 0; row < features.rows(); ++row) {
    features.for_row(row, [&](int column, double value) {
      if (scaling.centres[column] == 0) return push(column, scaled(row, column, value));
      pending[column] = scaled(row, column, value);
    });
    for (const int column : centred) push(column, std::exchange(pending[column], absent[column]));
    require(std::ssize(out.columns) <= kMaxSparseSize, "the features have over ", kMaxSparseSize,
            " entries");
    Eigen::Map<Eigen::ArrayXf> own(out.values.data() + out.starts.back(),
                                   std::ssize(out.values) - out.starts.back());
    if (const float sum = own.abs().sum(); scaling.by_rows && sum > 0) own /= sum;
    out.starts.push_back(static_cast<int>(out.columns.size()));
    monitor.poll(64);
  }
  return out;
}

}  // namespace graphmetry
