#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "graphmetry/core/random.hpp"
#include "graphmetry/match/match.hpp"

namespace graphmetry::testing {

/// A family of random graphs.
struct Kind {
  std::string name;
  bool directed = false;
  bool is_signed = false;
  bool loops = false;
  bool binary = false;
  double density = 1;
  int edge_dim = 1;
  int node_dim = 0;
  int roles = 0;
  double log_spread = 0;  ///< Weights are multiplied by exp(this * a standard normal).
};

[[nodiscard]] const std::vector<Kind>& all_kinds();
[[nodiscard]] GraphArray random_graph(const Kind& kind, int nodes, Random& random);
[[nodiscard]] Permutation random_permutation(int size, Random& random);

/// A copy in a random order, with its roles.
[[nodiscard]] GraphArray shuffled(const GraphArray& graph, Random& random);
[[nodiscard]] GraphArray scaled(GraphArray graph, double factor);

/// An undirected graph with weights of 1.
[[nodiscard]] GraphArray graph_where(int nodes, const std::function<bool(int, int)>& joined);
[[nodiscard]] GraphArray path(const std::vector<double>& weights);

/// The squared distance under a permutation of the padded graphs, entry by entry from its
/// definition; infinite if that pairs two nodes of different roles.
[[nodiscard]] double plain_squared_distance(const GraphArray& a, const GraphArray& b,
                                            const Permutation& p, double node_weight = 1);

/// The least of those over all permutations of `size` that keep the fixed pairs.
[[nodiscard]] double brute_force(const GraphArray& a, const GraphArray& b, int size,
                                 double node_weight = 1,
                                 const std::vector<std::pair<int, int>>& fixed = {});

/// Succeeds if the call throws std::invalid_argument with `part` in its message.
[[nodiscard]] ::testing::AssertionResult rejects(const std::function<void()>& call,
                                                 const std::string& part);

/// Runs the body with each instruction set of this machine.
void on_each_instruction_set(const std::function<void()>& body);

}  // namespace graphmetry::testing

#define EXPECT_REJECTS(call, part) \
  EXPECT_TRUE(graphmetry::testing::rejects([&] { static_cast<void>(call); }, part))
