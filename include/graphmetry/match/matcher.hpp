#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "graphmetry/core/progress.hpp"
#include "graphmetry/match/graph_array.hpp"

namespace graphmetry {

enum class MatcherKind {
  automatic,  ///< "auto": the best answer for the time, by the graphs' size and sparsity.
  exact,      ///< "auto", then branch and bound until the answer is proved or the steps are spent.
  faq,        ///< Frank-Wolfe on doubly stochastic matrices; `effort` is the number of starts.
  graduated,  ///< Graduated assignment: Sinkhorn steps at a falling temperature.
  identity,   ///< Labelled graphs: nodes correspond by name, or else by position.
};

/// @throws std::invalid_argument listing the names that exist.
[[nodiscard]] MatcherKind matcher_from_name(std::string_view name);
[[nodiscard]] std::string_view name_of(MatcherKind kind);

struct MatchOptions {
  MatcherKind matcher = MatcherKind::automatic;
  double effort = 1;       ///< Scales the number of search steps; positive.
  double node_weight = 1;  ///< Weight of node attributes against edges in the squared distance.
  int pad_to = 0;          ///< Nodes after padding; 0 for as few as the graphs need.
  std::uint64_t random_state = 0;
};

/// @throws std::invalid_argument naming the option that is out of range.
void validate(const MatchOptions& options);

/// Two graphs of one shape, with `graph` already in the order to start from.
struct MatchTask {
  GraphView target;
  GraphView graph;
  /// Empty, or the role of each position, the same in both graphs. A fixed pair is a role of its
  /// own.
  std::span<const int> roles = {};
  bool warm = false;  ///< The given order is a good guess, not an arbitrary one.
  /// The part of a full search to spend. A caller that returns to the same pair asks for less.
  double share = 1;
  bool tentative = false;  ///< The answer only steers a search, so it needs no proof.
  std::uint64_t seed = 0;
};

struct Alignment {
  Permutation permutation;  ///< The identity, unless another is better by more than rounding.
  double squared_distance = 0;
  double squared_lower_bound = 0;  ///< No permutation does better. Equals the above if proved.
  /// A brief search stopped early, since any swap would cost far more than the residual explains.
  bool locked = false;
};

/// A way to lay one graph over another. An instance keeps scratch space between calls, so each
/// thread needs its own. An answer depends on the task and the options alone.
class Matcher {
 public:
  virtual ~Matcher() = default;
  [[nodiscard]] virtual Alignment align(const MatchTask& task, Monitor& monitor) = 0;
};

[[nodiscard]] std::unique_ptr<Matcher> make_matcher(const MatchOptions& options);

}  // namespace graphmetry
