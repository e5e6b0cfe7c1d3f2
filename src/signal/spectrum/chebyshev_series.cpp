#include "signal/spectrum/chebyshev_series.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace graphmetry {
namespace {

using std::numbers::pi;

/// No sum of coefficients is more accurate than this share of the response's peak.
constexpr double kRounding = 2e-14;

/// Up to this order, the bound from the dropped coefficients is within a step or two of the truth.
constexpr Index kShortSeries = 64;

Index power_of_two_from(Index value) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(value)));
}

/// Between values at the `chebyshev_points` and the series through them, in both directions.
class CosineTransform {
 public:
  explicit CosineTransform(Index intervals) : intervals_(intervals), even_(2 * intervals) {
    fft_.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  }

  Vector to_series(const Vector& values) {
    Vector series = transform(values.reverse()) / intervals_;
    series[0] /= 2;
    series[intervals_] /= 2;
    return series;
  }

  /// For a series with fewer terms than there are intervals.
  Vector to_values(const Vector& series) {
    Vector padded = Vector::Zero(intervals_ + 1);
    padded.head(series.size()) = series / 2;
    padded[0] = series[0];
    return transform(padded).reverse();
  }

 private:
  Vector transform(const Vector& half) {
    std::ranges::copy(half, even_.begin());
    std::reverse_copy(half.begin() + 1, half.end() - 1, even_.begin() + intervals_ + 1);
    fft_.fwd(spectrum_, even_);
    return Eigen::Map<Eigen::VectorXcd>(spectrum_.data(), intervals_ + 1).real();
  }

  Index intervals_;
  Eigen::FFT<double> fft_;
  std::vector<double> even_;
  std::vector<std::complex<double>> spectrum_;
};

/// The factors of Jackson's kernel (Weisse et al., equation 71), or ones.
Vector damping(Index order, bool jackson) {
  if (!jackson) return Vector::Ones(order + 1);
  const auto span = static_cast<double>(order + 2);
  return Vector::LinSpaced(order + 1, 0, span - 2).unaryExpr([&](double k) {
    return ((span - k) * std::cos(pi * k / span) + std::sin(pi * k / span) / std::tan(pi / span)) /
           span;
  });
}

/// A filter on one grid.
class Sampled {
 public:
  Sampled(const Filter& filter, double lambda_max, Index intervals, double tol)
      : points_(chebyshev_points(lambda_max, intervals)),
        values_(evaluate(filter, points_, tol)),
        series_(filter.outputs, intervals + 1),
        transform_(intervals),
        counted_(Vector::Ones(intervals + 1)) {
    for (Index j = 0; j < filter.outputs; ++j)
      series_.row(j) = transform_.to_series(values_.col(j));
    for (const Filter::Interval& gap : filter.transitions) {
      counted_ = (points_.array() > gap.low && points_.array() < gap.high).select(0, counted_);
    }
  }

  [[nodiscard]] Matrix truncated(Index order, bool jackson) const {
    return series_.leftCols(order + 1) * damping(order, jackson).asDiagonal();
  }

  /// The least order at which an output meets the tolerance, if this grid is fine enough to tell.
  std::optional<Index> order_for(Index output, double tol, bool jackson) {
    const Index intervals = points_.size() - 1;
    const double peak = values_.col(output).cwiseAbs().maxCoeff();
    if (peak == 0) return 0;
    const Vector shares = (points_.tail(intervals) - points_.head(intervals)) / points_[intervals];
    const double mean_square = shares.dot((values_.col(output).tail(intervals) / peak).cwiseAbs2());
    const double allowed = peak * std::max(tol * std::sqrt(mean_square), kRounding);

    // The error can be measured only for orders well below the number of points.
    const Index highest = intervals / 4;
    Index enough = intervals;
    for (double dropped = 0; enough > 0; --enough) {
      dropped += std::abs(series_(output, enough));
      if (dropped > allowed) break;
    }
    if (!jackson && enough <= std::min(kShortSeries, intervals / 2)) return enough;
    const auto meets = [&](Index order) {
      const Vector series =
          series_.row(output).head(order + 1).transpose().cwiseProduct(damping(order, jackson));
      const Vector errors = transform_.to_values(series) - values_.col(output);
      // The error can be a little larger between the points.
      return errors.cwiseProduct(counted_).cwiseAbs().maxCoeff() <= 0.8 * allowed;
    };
    if (jackson || enough > highest) {
      if (!meets(highest)) return std::nullopt;
      enough = highest;
    }
    for (Index failing = -1; enough - failing > 1 + enough / 64;) {
      const Index middle = (failing + enough) / 2;
      (meets(middle) ? enough : failing) = middle;
    }
    return enough;
  }

 private:
  Vector points_;
  Matrix values_;
  Matrix series_;
  CosineTransform transform_;
  Vector counted_;
};

/// Enough intervals for several points to fall in each transition.
double intervals_for(const Filter& filter, double lambda_max) {
  constexpr double kPointsPerTransition = 4;
  const auto angle = [&](double lambda) {
    return 2 * std::asin(std::sqrt(std::clamp(lambda / lambda_max, 0.0, 1.0)));
  };
  auto intervals = static_cast<double>(filter.samples);
  for (const auto& [low, high] : filter.transitions) {
    if (low + high > 2 * lambda_max) continue;
    intervals = std::max(intervals, kPointsPerTransition * pi / (angle(high) - angle(low)));
  }
  return intervals;
}

Matrix constant_series(const Filter& filter) {
  return evaluate(filter, Vector::Zero(1)).transpose();
}

}  // namespace

Vector chebyshev_points(double lambda_max, Index intervals) {
  return Vector::LinSpaced(intervals + 1, 0, pi / 2).array().sin().square() * lambda_max;
}

Matrix series_of_order(const Filter& filter, double lambda_max, int order, bool jackson) {
  // Sampling moves a jump by up to one interval.
  constexpr Index kAroundJumps = 8192;
  if (lambda_max == 0) return constant_series(filter);
  const Index intervals =
      std::max({Index{4} * order, filter.samples, filter.transitions.empty() ? 0 : kAroundJumps});
  return Sampled(filter, lambda_max, power_of_two_from(intervals), 0).truncated(order, jackson);
}

std::optional<Matrix> series_within(const Filter& filter, double lambda_max, double tol,
                                    bool jackson, int most_order, Monitor& monitor) {
  if (lambda_max == 0) return constant_series(filter);
  const Index finest = power_of_two_from(std::max(Index{4} * most_order, filter.samples));
  const double coarsest = intervals_for(filter, lambda_max);
  if (coarsest > static_cast<double>(finest)) return std::nullopt;
  // Rounding off the jumps takes a small part of the tolerance.
  const double rounded = filter.transitions.empty() ? 0 : tol / 64;
  for (Index intervals = power_of_two_from(static_cast<Index>(coarsest)); intervals <= finest;
       intervals *= 2) {
    Sampled sampled(filter, lambda_max, intervals, rounded);
    std::optional<Index> order = 0;
    for (Index output = 0; order && output < filter.outputs; ++output) {
      monitor.poll(intervals * 64);
      const auto needed = sampled.order_for(output, tol, jackson);
      order = needed ? std::max(order, needed) : needed;
    }
    if (order)
      return *order <= most_order ? std::optional(sampled.truncated(*order, jackson))
                                  : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace graphmetry
