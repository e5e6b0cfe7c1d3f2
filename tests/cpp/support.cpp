#include "support.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/dispatch.hpp"

namespace graphmetry::testing {

const std::vector<Kind>& all_kinds() {
  static const std::vector<Kind> kinds = {
      {.name = "weighted"},
      {.name = "binary", .binary = true, .density = 0.4},
      {.name = "sparse directed binary", .directed = true, .binary = true, .density = 0.12},
      {.name = "directed with loops", .directed = true, .loops = true},
      {.name = "signed", .is_signed = true, .density = 0.7},
      {.name = "layers", .directed = true, .is_signed = true, .loops = true, .edge_dim = 3},
      {.name = "node attributes", .density = 0.5, .edge_dim = 2, .node_dim = 2},
      {.name = "roles", .directed = true, .density = 0.6, .node_dim = 1, .roles = 3},
      {.name = "signed roles", .is_signed = true, .binary = true, .density = 0.5, .roles = 2},
      {.name = "only nodes", .density = 0, .node_dim = 1},
      {.name = "heavy tails", .directed = true, .log_spread = 4},
  };
  return kinds;
}

GraphArray random_graph(const Kind& kind, int nodes, Random& random) {
  const auto draw = [&] {
    const double size =
        kind.binary ? 1 : random.uniform() * std::exp(kind.log_spread * random.normal());
    return kind.is_signed && random.below(2) == 0 ? -size : size;
  };
  GraphArray graph({nodes, kind.edge_dim, kind.node_dim});
  for (int i = 0; i < nodes; ++i) {
    for (int j = kind.directed ? 0 : i; j < nodes; ++j) {
      if ((i == j && !kind.loops) || random.uniform() >= kind.density) continue;
      for (int layer = 0; layer < kind.edge_dim; ++layer) {
        graph.edge(i, j, layer) = draw();
        if (!kind.directed) graph.edge(j, i, layer) = graph.edge(i, j, layer);
      }
    }
    for (int c = 0; c < kind.node_dim; ++c) graph.node(i, c) = draw();
    if (kind.roles > 0) graph.roles.push_back(i % kind.roles);
  }
  return shuffled(graph, random);
}

Permutation random_permutation(int size, Random& random) {
  Permutation p = identity_permutation(size);
  random.shuffle(p);
  return p;
}

GraphArray shuffled(const GraphArray& graph, Random& random) {
  const Permutation p = random_permutation(graph.shape.nodes, random);
  GraphArray copy = permuted(graph, p);
  if (!graph.roles.empty()) copy.roles = compose(graph.roles, p);
  return copy;
}

GraphArray scaled(GraphArray graph, double factor) {
  for (double& value : graph.values) value *= factor;
  return graph;
}

GraphArray graph_where(int nodes, const std::function<bool(int, int)>& joined) {
  GraphArray graph({nodes});
  for (int i = 0; i < nodes; ++i) {
    for (int j = i + 1; j < nodes; ++j) graph.edge(i, j) = graph.edge(j, i) = joined(i, j) ? 1 : 0;
  }
  return graph;
}

GraphArray path(const std::vector<double>& weights) {
  GraphArray graph({static_cast<int>(weights.size()) + 1});
  for (int i = 0; i < std::ssize(weights); ++i)
    graph.edge(i, i + 1) = graph.edge(i + 1, i) = weights[i];
  return graph;
}

double plain_squared_distance(const GraphArray& a, const GraphArray& b, const Permutation& p,
                              double node_weight) {
  const auto edge = [](const GraphArray& graph, int i, int j, int layer) {
    const GraphShape& shape = graph.shape;
    return std::max(i, j) < shape.nodes
               ? graph.values[(i * shape.nodes + j) * shape.edge_dim + layer]
               : 0;
  };
  const auto node = [](const GraphArray& graph, int i, int c) {
    return i < graph.shape.nodes ? graph.view().node(i)[c] : 0;
  };
  double sum = 0;
  for (int i = 0; i < std::ssize(p); ++i) {
    if (i < std::ssize(a.roles) && p[i] < std::ssize(b.roles) && a.roles[i] != b.roles[p[i]]) {
      return std::numeric_limits<double>::infinity();
    }
    for (int j = 0; j < std::ssize(p); ++j) {
      for (int layer = 0; layer < a.shape.edge_dim; ++layer) {
        sum += std::pow(edge(a, i, j, layer) - edge(b, p[i], p[j], layer), 2);
      }
    }
    for (int c = 0; c < a.shape.node_dim; ++c) {
      sum += node_weight * std::pow(node(a, i, c) - node(b, p[i], c), 2);
    }
  }
  return sum;
}

double brute_force(const GraphArray& a, const GraphArray& b, int size, double node_weight,
                   const std::vector<std::pair<int, int>>& fixed) {
  double best = std::numeric_limits<double>::infinity();
  Permutation p = identity_permutation(size);
  do {
    if (std::ranges::all_of(fixed,
                            [&](const auto& pair) { return p[pair.first] == pair.second; })) {
      best = std::min(best, plain_squared_distance(a, b, p, node_weight));
    }
  } while (std::ranges::next_permutation(p).found);
  return best;
}

::testing::AssertionResult rejects(const std::function<void()>& call, const std::string& part) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    if (std::string_view(error.what()).contains(part)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the message is: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

void on_each_instruction_set(const std::function<void()>& body) {
  int sets = 0;
  kernels::for_each_instruction_set([&](const std::string& name) {
    SCOPED_TRACE(name);
    body();
    ++sets;
  });
  EXPECT_GE(sets, 1);
}

}  // namespace graphmetry::testing
