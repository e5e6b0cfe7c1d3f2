#include "graphmetry/signal/graph.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>

#include "core/assemble.hpp"
#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "kernels/magnitude.hpp"
#include "signal/graph_cache.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

/// Two directions that differ by less than this share of either are one rounded weight.
constexpr double kRounding = 1e-6;

/// Degrees outside this range would overflow or vanish in the Laplacian's inverse.
constexpr double kLargestDegree = 1e300;

struct Edge {
  int source;
  int target;
  double weight;
};

std::string describe_node(const GraphOptions& options, int node) {
  return options.name_of ? concat('"', options.name_of(node), '"') : concat(node);
}

std::string describe_edge(const GraphOptions& options, int source, int target) {
  return concat("edge (", describe_node(options, source), ", ", describe_node(options, target),
                ")");
}

template <class Test>
std::optional<Edge> first_edge(const SparseMatrix& weights, const Test& test) {
  for (int row = 0; row < weights.rows(); ++row) {
    for (int e = weights.starts[row]; e < weights.starts[row + 1]; ++e) {
      const Edge edge{row, weights.columns[e], weights.values[e]};
      if (test(edge)) return edge;
    }
  }
  return std::nullopt;
}

double weight_at(const SparseMatrix& weights, int row, int column) {
  const auto end = weights.columns.begin() + weights.starts[row + 1];
  const auto found = std::lower_bound(weights.columns.begin() + weights.starts[row], end, column);
  return found != end && *found == column ? weights.values[found - weights.columns.begin()] : 0;
}

void check_size(Index nodes) { require(nodes > 0, "a graph needs at least one node"); }

void check_layout(const SparseMatrix& weights) {
  require(weights.starts.front() == 0 && std::ranges::is_sorted(weights.starts) &&
              std::ssize(weights.columns) == weights.entries() &&
              std::ssize(weights.values) == weights.entries(),
          "the sparse matrix is malformed: its row starts do not fit its entries");
  unsigned highest = 0;
  for (const int column : weights.columns) highest = std::max(highest, unsigned(column));
  require(highest < unsigned(weights.rows()), "the sparse matrix has a column ", int(highest),
          ", but only ", weights.rows(), " rows");
}

void check_finite(const SparseMatrix& weights, const GraphOptions& options) {
  if (std::isfinite(kernels::largest_magnitude(weights.values))) return;
  const Edge edge = *first_edge(weights, [](const Edge& e) { return !std::isfinite(e.weight); });
  reject(describe_edge(options, edge.source, edge.target), " has weight ", edge.weight,
         "; weights must be finite");
}

void check_edges(int n_nodes, const EntriesView& edges, const GraphOptions& options,
                 Monitor& monitor) {
  const auto is_wrong = [&](Index e) {
    const unsigned higher = std::max<unsigned>(edges.rows[e], edges.columns[e]);
    return higher >= static_cast<unsigned>(n_nodes) || !std::isfinite(edges.values[e]);
  };
  std::atomic<bool> any = false;
  parallel_rows(
      std::ssize(edges.rows), monitor,
      [&](Index e) {
        if (is_wrong(e)) any = true;
      },
      16 * kRowBlock);
  if (!any) return;
  Index e = 0;
  while (!is_wrong(e)) ++e;
  for (const int node : {edges.rows[e], edges.columns[e]}) {
    require(node >= 0 && node < n_nodes, "edge ", e, " has the node ", node,
            ", but the nodes are 0 to ", n_nodes - 1);
  }
  reject(describe_edge(options, edges.rows[e], edges.columns[e]), " has weight ", edges.values[e],
         "; weights must be finite");
}

/// Compares hashes of the two triangles, which needs no transposed copy and errs once in 2^64.
bool is_exactly_symmetric(const SparseMatrix& weights, Monitor& monitor) {
  std::atomic<std::uint64_t> balance = 0;
  const Index block = rows_per_block(weights.rows(), weights.entries());
  parallel_blocks(weights.rows(), block, monitor, [&](Index begin, Index end) {
    std::uint64_t sum = 0;
    for (Index row = begin; row < end; ++row) {
      weights.for_row(row, [&](Index column, double weight) {
        const auto pair =
            static_cast<std::uint64_t>(std::min(row, column) << 32 | std::max(row, column));
        const std::uint64_t hash = scramble(scramble(pair) + std::bit_cast<std::uint64_t>(weight));
        sum += hash * static_cast<std::uint64_t>((row < column) - (row > column));
      });
    }
    balance += sum;
  });
  return balance == 0;
}

std::optional<Edge> first_one_way_edge(const SparseMatrix& weights) {
  return first_edge(weights, [&](const Edge& edge) {
    const double back = weight_at(weights, edge.target, edge.source);
    return std::abs(edge.weight - back) > kRounding * std::abs(edge.weight);
  });
}

double larger(int /*row*/, int /*column*/, double a, double b) {
  return std::abs(a) >= std::abs(b) ? a : b;
}

Combine combination(Symmetrize rule) {
  switch (rule) {
    case Symmetrize::max:
      return larger;
    case Symmetrize::min:
      return [](int, int, double a, double b) { return std::abs(a) <= std::abs(b) ? a : b; };
    case Symmetrize::sum:
      return [](int, int, double a, double b) { return a + b; };
    default:
      return [](int, int, double a, double b) { return a / 2 + b / 2; };
  }
}

}  // namespace

struct Graph::State {
  State(SparseMatrix matrix, GraphOptions given, std::optional<Edge> one_way)
      : weights(std::move(matrix)),
        options(std::move(given)),
        degrees(Vector::Zero(weights.rows())),
        directed_edge(one_way) {
    Index loops = 0;
    bool negative = false;
    for (int row = 0; row < weights.rows(); ++row) {
      double degree = 0;
      weights.for_row(row, [&](int column, double weight) {
        degree += std::abs(weight);
        loops += column == row;
        negative |= weight < 0;
      });
      if (degree > kLargestDegree || (degree > 0 && degree < 1 / kLargestDegree)) {
        reject("node ", describe_node(options, row), " has degree ", degree,
               "; a degree must be 0 or between 1e-300 and 1e300, so rescale or round the weights");
      }
      degrees[row] = degree;
    }
    n_edges = directed_edge ? weights.entries() : (weights.entries() + loops) / 2;
    if (negative) negative_edge = first_edge(weights, [](const Edge& e) { return e.weight < 0; });
  }

  SparseMatrix weights;
  GraphOptions options;
  Vector degrees;
  Index n_edges;
  std::optional<Edge> directed_edge;
  std::optional<Edge> negative_edge;
  GraphCache cache;
};

Graph::Graph(SparseMatrix weights, GraphOptions options, const Progress& progress) {
  Monitor monitor(progress);
  check_size(weights.rows());
  check_layout(weights);
  make_canonical(weights, monitor);
  check_finite(weights, options);
  std::optional<Edge> one_way;
  const bool chosen = options.symmetrize != Symmetrize::none;
  if (chosen || !is_exactly_symmetric(weights, monitor)) {
    if (!chosen) one_way = first_one_way_edge(weights);
    if (!one_way) weights = symmetrized(weights, combination(options.symmetrize), monitor);
  }
  options.symmetrize = Symmetrize::none;
  state_ = std::make_shared<State>(std::move(weights), std::move(options), one_way);
}

Graph Graph::from_symmetric(SparseMatrix weights, GraphOptions options) {
  check_size(weights.rows());
  return Graph(std::make_shared<State>(std::move(weights), std::move(options), std::nullopt));
}

Graph Graph::from_edges(int n_nodes, const EntriesView& edges, const EdgeListOptions& list,
                        GraphOptions options, const Progress& progress) {
  Monitor monitor(progress);
  check_size(n_nodes);
  require(edges.columns.size() == edges.rows.size() && edges.values.size() == edges.rows.size(),
          "there are ", edges.rows.size(), " sources, ", edges.columns.size(), " targets and ",
          edges.values.size(), " weights");
  check_edges(n_nodes, edges, options, monitor);
  const Combine repeated = [&](int source, int target, double a, double b) {
    if (list.repeats == Repeats::error) {
      reject(describe_edge(options, source, target), " is listed more than once, with weights ", a,
             " and ", b, R"(; choose repeats="sum" or "max")");
    }
    return list.repeats == Repeats::sum ? a + b : larger(source, target, a, b);
  };
  if (list.directed != true && options.symmetrize == Symmetrize::none) {
    const bool detect = !list.directed.has_value();
    std::atomic<bool> two_way = false;
    std::atomic<bool> unequal = false;
    const Combine both_ways = [&](int source, int target, double a, double b) {
      const bool same = std::abs(a - b) <= kRounding * std::abs(a);
      // Written only once, since all threads share the cache line.
      if (auto& seen = same ? two_way : unequal; !seen) seen = true;
      return detect || (same && list.repeats == Repeats::error) ? a
                                                                : repeated(source, target, a, b);
    };
    Assembled undirected = assemble(n_nodes, edges, {repeated, both_ways}, monitor);
    const bool asymmetric = unequal || (two_way && undirected.one_way > 0);
    if (!detect || !asymmetric) {
      return from_symmetric(std::move(undirected.matrix), std::move(options));
    }
  }
  return Graph(assemble(n_nodes, edges, {repeated, {}}, monitor).matrix, std::move(options),
               progress);
}

std::vector<int> close_gaps(std::span<const std::span<int>> lists, int bound) {
  std::vector<std::uint8_t> used(bound);
  for (const std::span<int> list : lists) {
    for (const int id : list) {
      require(id >= 0 && id < bound, "the id ", id, " is not from 0 to below ", bound);
      used[id] = 1;
    }
  }
  std::vector<int> ids;
  Buffer<int> numbers(bound);
  for (int id = 0; id < bound; ++id) {
    numbers[id] = static_cast<int>(ids.size());
    if (used[id] != 0) ids.push_back(id);
  }
  if (std::ssize(ids) == bound) return ids;
  Monitor monitor;
  for (const std::span<int> list : lists) {
    parallel_rows(
        std::ssize(list), monitor, [&](int k) { list[k] = numbers[list[k]]; }, 16 * kRowBlock);
  }
  return ids;
}

Index Graph::n_edges() const { return state_->n_edges; }
const SparseMatrix& Graph::weights() const { return state_->weights; }
const Vector& Graph::degrees() const { return state_->degrees; }
const GraphOptions& Graph::options() const { return state_->options; }
bool Graph::is_directed() const { return state_->directed_edge.has_value(); }
bool Graph::is_signed() const { return state_->negative_edge.has_value(); }
const GraphCache& Graph::cache() const { return state_->cache; }
std::string Graph::describe(int node) const { return describe_node(options(), node); }

const Components& Graph::components() const {
  return cache().components.get([&] {
    DisjointSets sets(n_nodes());
    const bool directed = is_directed();
    for (int row = 0; row < n_nodes(); ++row) {
      weights().for_row(row, [&](int column, double /*weight*/) {
        if (directed || column < row) sets.join(row, column);
      });
    }
    Components found{std::vector<int>(n_nodes())};
    for (int node = 0; node < n_nodes(); ++node) {
      const int first = sets.find(node);
      found.labels[node] = first == node ? found.count++ : found.labels[first];
    }
    return found;
  });
}

SparseEntries Graph::edges() const {
  SparseEntries list;
  for (int row = 0; row < n_nodes(); ++row) {
    weights().for_row(row, [&](int column, double weight) {
      if (is_directed() || row <= column) list.add(row, column, weight);
    });
  }
  return list;
}

void Graph::require_laplacian() const {
  if (const auto& edge = state_->directed_edge) {
    reject("the graph is directed: ", describe_edge(options(), edge->source, edge->target),
           " has weight ", edge->weight, " but its reverse has ",
           weight_at(weights(), edge->target, edge->source),
           R"(; symmetrize it with "average", "max", "min" or "sum")");
  }
  if (const auto& edge = state_->negative_edge; edge && options().laplacian != Laplacian::signed_) {
    reject(describe_edge(options(), edge->source, edge->target), " has the negative weight ",
           edge->weight, R"(; choose the laplacian "signed" for such a graph)");
  }
}

void Graph::require_positive(std::string_view purpose) const {
  if (const auto& edge = state_->negative_edge) {
    reject(purpose, " needs positive weights, but ",
           describe_edge(options(), edge->source, edge->target), " has weight ", edge->weight);
  }
  require_laplacian();
}

}  // namespace graphmetry
