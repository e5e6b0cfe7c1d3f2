#include "graphmetry/match/quadratic_assignment.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "graphmetry/core/error.hpp"
#include "match/checks.hpp"
#include "match/slots.hpp"

namespace graphmetry {
namespace {

double inner_product(const GraphArray& a, const GraphArray& b, double node_weight) {
  const auto nodes = a.values.begin() + a.shape.edge_values();
  return std::inner_product(a.values.begin(), nodes, b.values.begin(), 0.0) +
         node_weight * std::inner_product(nodes, a.values.end(),
                                          b.values.begin() + a.shape.edge_values(), 0.0);
}

/// A copy times `sign`, scaled so that its largest magnitude is 1 and the two units cannot matter.
struct Scaled {
  Scaled(const GraphView& original, double sign, double largest)
      : graph(permuted(original, identity_permutation(original.shape.nodes))),
        unit(largest > 0 ? sign * largest : sign) {
    for (double& value : graph.values) value /= unit;
    graph.roles.assign(original.roles.begin(), original.roles.end());
    graph.node_names.assign(original.node_names.begin(), original.node_names.end());
  }

  GraphArray graph;
  double unit;
};

}  // namespace

QuadraticAssignmentResult quadratic_assignment(const GraphView& a, const GraphView& b,
                                               const QuadraticAssignmentOptions& options,
                                               const MatchConstraints& constraints,
                                               const Progress& progress) {
  const auto [largest_a, largest_b] = check_pair(a, b);
  const int size = a.shape.nodes;
  require(size == b.shape.nodes, "a has ", size, " nodes and b has ", b.shape.nodes,
          "; an assignment needs equal sizes");
  require(options.pad_to == 0 || options.pad_to == size, "an assignment takes no padding");
  require(shared_slots(std::array{a, b}, 0).size == size,
          "the roles cannot be met: a and b must have equally many nodes in each role");

  // The squared distance is the two squared norms less twice the inner product.
  const Scaled first(a, options.maximize ? 1 : -1, largest_a);
  const Scaled second(b, 1, largest_b);
  MatchResult found = match(first.graph, second.graph, options, constraints, progress);
  require(std::ssize(found.permutation) == size, "a and b must have the same node names");
  const double objective = inner_product(permuted(a, identity_permutation(size)),
                                         permuted(b, found.permutation), options.node_weight);
  const double slack = (found.distance - found.lower_bound) * (found.distance + found.lower_bound);
  return {std::move(found.permutation), objective, objective + slack / 2 * first.unit * second.unit,
          found.optimal};
}

}  // namespace graphmetry
