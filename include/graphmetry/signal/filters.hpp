#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

/// One function of the Laplacian's eigenvalues, or a bank of several.
struct Filter {
  struct Interval {
    double low;
    double high;
  };

  /// The response gain / (lambda + shift).
  struct Rational {
    double gain;
    double shift;
  };

  /// A row for each eigenvalue and a column for each output. Where `tol` is positive, a jump is
  /// rounded off so that the values outside the `transitions` change by less than it.
  std::function<Matrix(const Vector& eigenvalues, double tol)> response;
  Index outputs = 1;
  /// Around its jumps. A polynomial need not follow the response there.
  std::vector<Interval> transitions{};
  /// Lets it be applied by solving.
  std::optional<Rational> rational{};
  /// So many evenly spread points miss none of its features. The default is for an unknown
  /// function.
  Index samples = 8192;
};

namespace filters {

[[nodiscard]] Filter from_function(std::function<double(double)> response);

/// exp(-t lambda).
[[nodiscard]] Filter heat(double t);

/// cos(speed t sqrt(lambda)), which solves the wave equation from rest.
[[nodiscard]] Filter wave(double t, double speed = 1);

/// 1 / (1 + strength lambda).
[[nodiscard]] Filter tikhonov(double strength);

/// 1 / (lambda + epsilon). With epsilon = 0 it is the pseudo-inverse.
[[nodiscard]] Filter green(double epsilon = 0);

/// 1 from `low` to `high`, both included, and 0 elsewhere; `high` may be infinite. A polynomial
/// meets its tolerance only outside a band of width `transition` around each edge. By default that
/// is a fifth of the band's width or of a positive `low`, whichever is less.
[[nodiscard]] Filter band(double low, double high, std::optional<double> transition = {});

/// The outputs of all the filters, which then share one recurrence.
[[nodiscard]] Filter bank(std::vector<Filter> filters);

// These banks divide the eigenvalues from 0 to `largest`, and begin with a low-pass filter.
inline constexpr int kBankSize = 6;

/// Wavelets s lambda exp(-s lambda) at scales in equal ratios (Hammond, Vandergheynst and
/// Gribonval).
[[nodiscard]] Filter mexican_hat(double largest, int n_filters = kBankSize);

/// Octaves whose squares add up to 1 (Leonardi and Van De Ville).
[[nodiscard]] Filter meyer(double largest, int n_filters = kBankSize);

/// Evenly spaced windows sin(pi/2 cos^2), whose squares add up to 1.
[[nodiscard]] Filter itersine(double largest, int n_filters = kBankSize);

/// The filter whose responses are `change` of another's, with that one's transitions.
[[nodiscard]] Filter transformed(const Filter& filter, std::function<Matrix(Matrix)> change);

}  // namespace filters

/// The responses, after a check of their shape and that they are finite.
[[nodiscard]] Matrix evaluate(const Filter& filter, const Vector& eigenvalues, double tol = 0);

}  // namespace graphmetry
