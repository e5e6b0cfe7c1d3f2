#include "graphmetry/match/geodesic.hpp"

#include <algorithm>
#include <cmath>

#include "graphmetry/core/error.hpp"

namespace graphmetry {

Geodesic geodesic(const GraphView& a, const GraphView& b, const MatchOptions& options,
                  const MatchConstraints& constraints, const Progress& progress) {
  Geodesic path;
  path.match = match(a, b, options, constraints, progress);
  const Permutation& p = path.match.permutation;
  path.start = permuted(a, identity_permutation(static_cast<int>(p.size())));
  path.end = permuted(b, p);
  return path;
}

GraphArray point_at(const Geodesic& path, double t) {
  require(std::isfinite(t), "t must be finite; got ", t);
  GraphArray point(path.start.shape);
  std::ranges::transform(path.start.values, path.end.values, point.values.begin(),
                         [t](double from, double to) { return (1 - t) * from + t * to; });
  return point;
}

}  // namespace graphmetry
