#pragma once

#include "graphmetry/match/match.hpp"

namespace graphmetry {

/// The straight line from one graph to another that has been laid over it. It is a shortest path
/// if the match is optimal, and need not be the only one.
struct Geodesic {
  MatchResult match;
  GraphArray start;  ///< `a`, padded.
  GraphArray end;    ///< `b`, padded and laid over `a`.
};

[[nodiscard]] Geodesic geodesic(const GraphView& a, const GraphView& b,
                                const MatchOptions& options = {},
                                const MatchConstraints& constraints = {},
                                const Progress& progress = {});

/// `(1 - t) * start + t * end`. Values of `t` outside [0, 1] extend the line.
/// @throws std::invalid_argument if `t` is not finite.
[[nodiscard]] GraphArray point_at(const Geodesic& path, double t);

}  // namespace graphmetry
