#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

namespace graphmetry {

struct LogSearch {
  double start;
  double factor;  ///< Between successive trials; above 1.
  double lowest;
  double highest;
  /// A gain below this share of the cost is rounding, or not worth a further step.
  double flat = 1e-5;
};

/// A rough minimiser of a costly, smooth function of a positive number. It walks downhill in equal
/// ratios, and ends at the vertex of the parabola through the last three trials.
[[nodiscard]] inline double minimize_on_log_scale(const std::function<double(double)>& cost,
                                                  const LogSearch& search) {
  double factor = search.factor;
  double best = search.start;
  double here = cost(best);
  double ahead = cost(best * factor);
  double behind = ahead < here ? here : cost(best / factor);
  if (behind < ahead) {
    std::swap(behind, ahead);
    factor = 1 / factor;
  }
  while (ahead < here) {
    best *= factor;
    const bool flat = here - ahead <= search.flat * std::abs(here);
    if (flat || best * factor < search.lowest || best * factor > search.highest) return best;
    behind = here;
    here = ahead;
    ahead = cost(best * factor);
  }
  const double curvature = behind + ahead - 2 * here;
  if (!(curvature > search.flat * std::abs(here))) return best;
  return best * std::pow(factor, std::clamp((behind - ahead) / (2 * curvature), -0.5, 0.5));
}

}  // namespace graphmetry
