#include "graphmetry/match/canonical_order.hpp"

#include <bit>

#include "support.hpp"

namespace graphmetry::testing {
namespace {

void expect_canonical(const GraphArray& graph, const std::string& name, int copies = 4) {
  Monitor monitor;
  Random random(9);
  const Permutation order = canonical_order(graph, monitor);
  ASSERT_TRUE(std::ranges::is_permutation(order, identity_permutation(graph.shape.nodes)));
  const GraphArray form = permuted(graph, order);
  for (; copies > 0; --copies) {
    const GraphArray copy = shuffled(graph, random);
    const Permutation copy_order = canonical_order(copy, monitor);
    ASSERT_TRUE(permuted(copy, copy_order).values == form.values) << name;
    if (!graph.roles.empty()) {
      ASSERT_EQ(compose(copy.roles, copy_order), compose(graph.roles, order)) << name;
    }
  }
}

GraphArray joined(const GraphArray& a, const GraphArray& b, bool across) {
  const int n = a.shape.nodes;
  return graph_where(n + b.shape.nodes, [&](int i, int j) {
    if (i < n && j >= n) return across;
    return (j < n ? a.edge(i, j) : b.edge(i - n, j - n)) != 0;
  });
}

GraphArray ring(int n) {
  return graph_where(n, [n](int i, int j) { return j - i == 1 || j - i == n - 1; });
}

/// A ring and a random pairing: 3-regular but for the few pairs that are ring neighbours, which get
/// a weight of 2, so that every degree is the same.
GraphArray random_regular(int n, Random& random) {
  GraphArray graph = ring(n);
  const Permutation p = random_permutation(n, random);
  for (int i = 0; i < n; i += 2) graph.edge(p[i + 1], p[i]) = ++graph.edge(p[i], p[i + 1]);
  return graph;
}

TEST(CanonicalOrder, IsTheSameForCopiesOfRandomGraphs) {
  Random random(10);
  for (const Kind& kind : all_kinds()) {
    for (const int size : {0, 1, 2, 5, 9, 14, 40})
      expect_canonical(random_graph(kind, size, random), kind.name);
  }
}

TEST(CanonicalOrder, IsTheSameForCopiesOfEveryGraphOnFiveNodes) {
  for (unsigned edges = 0; edges < 1024; ++edges) {
    const auto has = [&](int i, int j) { return ((edges >> (j * (j - 1) / 2 + i)) & 1U) != 0; };
    expect_canonical(graph_where(5, has), std::to_string(edges), 2);
  }
}

TEST(CanonicalOrder, IsTheSameForCopiesOfSymmetricGraphs) {
  expect_canonical(path(std::vector<double>(300, 1.0)), "path");
  expect_canonical(ring(301), "ring");
  expect_canonical(
      graph_where(144, [](int i, int j) { return j - i == 12 || (j - i == 1 && j % 12 != 0); }),
      "grid");
  expect_canonical(graph_where(255, [](int i, int j) { return (j - 1) / 2 == i; }), "tree");
  expect_canonical(graph_where(200, [](int i, int /*j*/) { return i == 0; }), "star");
  expect_canonical(graph_where(60, [](int i, int j) { return i / 6 != j / 6; }), "multipartite");
  expect_canonical(
      graph_where(128, [](unsigned i, unsigned j) { return std::popcount(i ^ j) == 1; }), "cube");
}

TEST(CanonicalOrder, BacktracksWhereRefinementCannotTellNodesApart) {
  Random random(11);
  for (const int size : {12, 30, 300}) expect_canonical(random_regular(size, random), "regular");
  const GraphArray rings =
      joined(joined(ring(3), ring(3), false), joined(ring(6), ring(4), false), false);
  expect_canonical(rings, "rings");
  expect_canonical(joined(rings, rings, true), "joined rings", 10);

  // Strongly regular with the same parameters, but not the same graph.
  const GraphArray rook =
      graph_where(16, [](int i, int j) { return i / 4 == j / 4 || i % 4 == j % 4; });
  const GraphArray shrikhande = graph_where(16, [](int i, int j) {
    const int x = (j / 4 - i / 4 + 4) % 4;
    const int y = (j % 4 - i % 4 + 4) % 4;
    return (x == 0 || y == 0 || x == y) && (x % 2 == 1 || y % 2 == 1);
  });
  expect_canonical(joined(rook, shrikhande, true), "rook and Shrikhande", 10);
  expect_canonical(joined(joined(shrikhande, rook, false), joined(rook, shrikhande, false), true),
                   "four", 10);
}

TEST(CanonicalOrder, IgnoresTheUnitAndPutsNullNodesLast) {
  Random random(12);
  Monitor monitor;
  for (const Kind& kind : all_kinds()) {
    GraphArray graph = random_graph(kind, 9, random);
    graph.roles.clear();
    const Permutation order = canonical_order(graph, monitor);
    EXPECT_EQ(canonical_order(scaled(graph, 0.37), monitor), order);
    const GraphArray padded = shuffled(permuted(graph, identity_permutation(12)), random);
    EXPECT_EQ(permuted(padded, canonical_order(padded, monitor)).values,
              permuted(permuted(graph, order), identity_permutation(12)).values);
  }
}

}  // namespace
}  // namespace graphmetry::testing
