#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "graphmetry/match/matcher.hpp"
#include "match/clearly_below.hpp"

namespace graphmetry {

/// The best alignment so far, starting with the given order. Searches work in single precision;
/// what they find is scored here in double precision, on the graphs themselves.
class Incumbent {
 public:
  Incumbent(const MatchTask& task, double node_weight) : task_(task), node_weight_(node_weight) {
    best_.permutation = identity_permutation(task.target.shape.nodes);
    best_.squared_distance = score(best_.permutation);
  }

  /// Keeps `p` if it is clearly better, and says so.
  bool offer(std::span<const int> p) {
    if (std::ranges::equal(p, best_.permutation)) return false;
    const double value = score(p);
    if (!clearly_below(value, best_.squared_distance)) return false;
    best_.permutation.assign_range(p);
    best_.squared_distance = value;
    return true;
  }

  [[nodiscard]] const Permutation& permutation() const { return best_.permutation; }
  [[nodiscard]] double squared_distance() const { return best_.squared_distance; }

  /// Records that no permutation has a smaller squared distance than this.
  void raise_bound(double bound) {
    best_.squared_lower_bound = std::max(best_.squared_lower_bound, bound);
  }

  /// Whether the bound proves, up to rounding, that no permutation is better.
  [[nodiscard]] bool is_optimal() const {
    return !clearly_below(best_.squared_lower_bound, best_.squared_distance);
  }

  void mark_locked() { best_.locked = true; }

  /// Gives up the result.
  [[nodiscard]] Alignment finish() {
    if (is_optimal()) best_.squared_lower_bound = best_.squared_distance;
    return std::move(best_);
  }

 private:
  [[nodiscard]] double score(std::span<const int> p) const {
    return graphmetry::squared_distance(task_.target, task_.graph, p, node_weight_);
  }

  const MatchTask& task_;
  double node_weight_;
  Alignment best_;
};

}  // namespace graphmetry
