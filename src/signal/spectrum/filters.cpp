#include "graphmetry/signal/filters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/checks.hpp"
#include "graphmetry/core/error.hpp"

namespace graphmetry {
namespace filters {
namespace {

using std::numbers::pi;

/// Enough for a response that is monotone or oscillates evenly: its ends or its aliases show at
/// once if more are needed.
constexpr Index kFewSamples = 64;
constexpr int kLargestBank = 1000;

/// A filter of `outputs` responses `value(lambda, output)`.
template <class Value>
Filter pointwise(Index outputs, Index samples, Value value) {
  const auto response = [outputs, value](const Vector& eigenvalues, double /*tol*/) -> Matrix {
    return Matrix::NullaryExpr(eigenvalues.size(), outputs, [&](Index row, Index output) {
      return value(eigenvalues[row], static_cast<int>(output));
    });
  };
  return {.response = response, .outputs = outputs, .samples = samples};
}

template <class Value>
Filter designed_bank(double largest, int n_filters, Value value) {
  check_not_negative(largest, "the largest eigenvalue");
  require(n_filters >= 2 && n_filters <= kLargestBank, "n_filters must be from 2 to ", kLargestBank,
          "; got ", n_filters);
  return pointwise(n_filters, 4 * kFewSamples * n_filters, [largest, value](double lambda, int j) {
    return value(largest > 0 ? lambda / largest : 0, j);
  });
}

/// Rises from 0 at x <= 0 to 1 at x >= 1 so that rise(x)^2 + rise(1 - x)^2 = 1.
double meyer_rise(double x) {
  if (x <= 0 || x >= 1) return x > 0 ? 1 : 0;
  return std::sin(pi / 2 * x * x * x * x * (35 + x * (-84 + x * (70 - 20 * x))));
}

}  // namespace

Filter from_function(std::function<double(double)> response) {
  return pointwise(1, Filter().samples, [response = std::move(response)](double lambda, int) {
    return response(lambda);
  });
}

Filter heat(double t) {
  require(std::isfinite(t), "t must be finite; got ", t);
  return pointwise(1, kFewSamples, [t](double lambda, int) { return std::exp(-t * lambda); });
}

Filter wave(double t, double speed) {
  require(std::isfinite(t * speed), "t and speed must be finite; got ", t, " and ", speed);
  return pointwise(1, kFewSamples,
                   [=](double lambda, int) { return std::cos(speed * t * std::sqrt(lambda)); });
}

Filter tikhonov(double strength) {
  check_not_negative(strength, "strength");
  Filter filter =
      pointwise(1, kFewSamples, [=](double lambda, int) { return 1 / (1 + strength * lambda); });
  if (std::isnormal(strength)) filter.rational = {1 / strength, 1 / strength};
  return filter;
}

Filter green(double epsilon) {
  check_not_negative(epsilon, "epsilon");
  Filter filter = pointwise(1, kFewSamples, [=](double lambda, int) {
    return lambda + epsilon > 0 ? 1 / (lambda + epsilon) : 0;
  });
  filter.rational = {1, epsilon};
  return filter;
}

Filter band(double low, double high, std::optional<double> transition) {
  check_not_negative(low, "low");
  require(high >= low, "high must be at least low, which is ", low, "; got ", high);
  if (transition) check_positive(*transition, "transition");
  const double width = transition.value_or((low > 0 ? std::min(low, high - low) : high) / 5);
  Filter filter{.response = {}, .samples = kFewSamples};
  if (low > 0) filter.transitions.push_back({low - width / 2, low + width / 2});
  if (std::isfinite(high)) filter.transitions.push_back({high - width / 2, high + width / 2});
  filter.response = [=](const Vector& eigenvalues, double tol) -> Matrix {
    // An eigenvalue on an edge belongs to the band, whichever way it was rounded.
    constexpr double kRounding = 1e-10;
    // erfc(x) is at most exp(-x^2).
    const double steepness = tol > 0 ? 2 * std::sqrt(-std::log(tol)) / width : 0;
    const auto inside = [&](double depth, double edge) {
      if (std::isinf(depth)) return 1.0;
      if (tol > 0 && width > 0) return std::erfc(-depth * steepness) / 2;
      return depth >= -kRounding * edge ? 1.0 : 0.0;
    };
    return eigenvalues.unaryExpr([&](double lambda) {
      return (low > 0 ? inside(lambda - low, low) : 1) * inside(high - lambda, high);
    });
  };
  return filter;
}

Filter bank(std::vector<Filter> filters) {
  require(!filters.empty(), "a bank needs at least one filter");
  Filter all{.response = {}, .outputs = 0, .samples = 0};
  for (const Filter& filter : filters) {
    all.outputs += filter.outputs;
    all.samples = std::max(all.samples, filter.samples);
    all.transitions.append_range(filter.transitions);
  }
  all.response = [filters = std::move(filters), outputs = all.outputs](const Vector& eigenvalues,
                                                                       double tol) {
    Matrix values(eigenvalues.size(), outputs);
    Index first = 0;
    for (const Filter& filter : filters) {
      values.middleCols(first, filter.outputs) = evaluate(filter, eigenvalues, tol);
      first += filter.outputs;
    }
    return values;
  };
  return all;
}

Filter mexican_hat(double largest, int n_filters) {
  // The wavelets peak from a fortieth of the largest eigenvalue up to it, and the low-pass filter
  // covers what lies below.
  constexpr double kCoarsest = 40;
  constexpr double kLowPassWidth = 0.02;
  constexpr double kLowPassHeight = 1.2 / std::numbers::e;
  return designed_bank(largest, n_filters, [n_filters](double x, int j) {
    if (j == 0) return kLowPassHeight * std::exp(-std::pow(x / kLowPassWidth, 4));
    const double scaled = x * std::pow(kCoarsest, 1 - (j - 1.0) / std::max(n_filters - 2, 1));
    return scaled * std::exp(-scaled);
  });
}

// In both tight banks the last filter stays at its peak above `largest`, where an estimate of the
// largest eigenvalue may have left some.
Filter meyer(double largest, int n_filters) {
  return designed_bank(largest, n_filters, [n_filters](double x, int j) {
    const double octave = std::ldexp(x, n_filters - 1 - j);
    if (octave < 1) return j == 0 ? 1 : meyer_rise(2 * octave - 1);
    return j == n_filters - 1 ? 1 : meyer_rise(2 - octave);
  });
}

Filter itersine(double largest, int n_filters) {
  return designed_bank(largest, n_filters, [n_filters](double x, int j) {
    const double offset = std::min(x, 1.0) * (n_filters - 1) - j;
    return std::abs(offset) < 1 ? std::sin(pi / 2 * std::pow(std::cos(pi / 2 * offset), 2)) : 0;
  });
}

Filter transformed(const Filter& filter, std::function<Matrix(Matrix)> change) {
  Filter result = filter;
  result.rational.reset();
  result.response = [filter, change = std::move(change)](const Vector& eigenvalues, double tol) {
    return change(evaluate(filter, eigenvalues, tol));
  };
  return result;
}

}  // namespace filters

Matrix evaluate(const Filter& filter, const Vector& eigenvalues, double tol) {
  require(filter.response && filter.outputs > 0, "the filter has no response");
  Matrix values = filter.response(eigenvalues, tol);
  require(values.rows() == eigenvalues.size() && values.cols() == filter.outputs,
          "the filter gave ", values.rows(), " x ", values.cols(), " values where ",
          eigenvalues.size(), " x ", filter.outputs, " were due");
  for (Index row = 0; row < values.rows(); ++row) {
    for (const double value : values.row(row)) {
      require(std::isfinite(value), "the filter's response is ", value, " at the eigenvalue ",
              eigenvalues[row]);
    }
  }
  return values;
}

}  // namespace graphmetry
