#include "graphmetry/match/canonical_order.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

#include "graphmetry/core/random.hpp"
#include "match/partition.hpp"

namespace graphmetry {
namespace {

struct Component {
  std::vector<int> order;
  std::uint64_t certificate = 0;  ///< A hash of the component with its nodes in that order.
};

/// Whether exchanging the two nodes, which have one colour, leaves the graph as it is.
bool are_twins(const ColouredGraph& graph, int first, int second) {
  const auto hash = [&](int node, int other) {
    std::uint64_t sum = 0;
    for (const auto& arc : graph.arcs(node))
      sum += hash_of(arc.colour, arc.to == other ? -1 : arc.to);
    return sum;
  };
  return hash(first, second) == hash(second, first);
}

/// Finds, among all ways to individualise and refine until every cell is one node, the one whose
/// trace of hashes is lexicographically smallest.
class OrderSearch {
 public:
  OrderSearch(const ColouredGraph& graph, Monitor& monitor)
      : graph_(graph), monitor_(monitor), partition_(graph), on_path_(graph.size()) {}

  Component run(std::span<const int> nodes) {
    partition_.reset(nodes);
    while (partition_.can_refine()) partition_.refine_step();
    // Shared between the components by their sizes, and enough for strongly regular graphs of
    // hundreds of nodes.
    const Index size = std::ssize(nodes);
    step_limit_ = steps() + std::min<Index>(1000 * size * size, 5'000'000 + 2000 * size);
    trace_.clear();
    automorphisms_.clear();
    ahead_ = true;
    visit(0);
    return {best_order_, best_trace_.back()};
  }

 private:
  /// The nodes that an automorphism moves, and where to.
  using Automorphism = std::vector<std::pair<int, int>>;

  [[nodiscard]] Index steps() const { return partition_.steps() + other_steps_; }
  [[nodiscard]] int depth() const { return static_cast<int>(path_.size()); }

  /// Extends the trace, unless that would make it worse than the best one.
  bool record(std::uint64_t hash) {
    if (!ahead_) {
      if (trace_.size() == best_trace_.size() || hash > best_trace_[trace_.size()]) return false;
      ahead_ = hash < best_trace_[trace_.size()];
    }
    trace_.push_back(hash);
    return true;
  }

  bool refine() {
    while (partition_.can_refine()) {
      if (!record(partition_.refine_step())) return false;
    }
    return true;
  }

  /// The first cell from `start` on that needs a choice, or the end. Any order of a cell of twins
  /// is as good as another, and they split no other cell.
  int next_branching_cell(int start) {
    for (; start < std::ssize(partition_.order()); ++start) {
      const std::span<const int> cell = partition_.cell(start);
      if (cell.size() == 1) continue;
      const bool twins = std::all_of(cell.begin() + 1, cell.end(), [&](int node) {
        other_steps_ += std::ssize(graph_.arcs(node));
        return are_twins(graph_, cell[0], node);
      });
      if (!twins) break;
      start += static_cast<int>(cell.size()) - 1;
    }
    return start;
  }

  /// @returns the depth at which the search goes on.
  int visit(int first_unsettled) {  // NOLINT(misc-no-recursion)
    const int start = next_branching_cell(first_unsettled);
    if (start == std::ssize(partition_.order())) return visit_leaf();
    std::vector<int> members(partition_.cell(start).begin(), partition_.cell(start).end());
    std::ranges::sort(members);
    std::vector<int> orbit = identity_permutation(static_cast<int>(members.size()));
    std::size_t merged = 0;
    const int cells = partition_.cells();
    const std::size_t trace_length = trace_.size();
    for (int i = 0; i < std::ssize(members); ++i) {
      if (i > 0) {
        if (steps() > step_limit_) return -1;
        for (; merged < automorphisms_.size(); ++merged) {
          merge_orbits(automorphisms_[merged], members, orbit);
        }
        if (orbit[i] != i) continue;
      }
      const Index steps_before = steps();
      path_.push_back(members[i]);
      on_path_[members[i]] = 1;
      partition_.individualise(members[i]);
      const int resume = refine() ? visit(start) : depth();
      partition_.undo_to(cells);
      trace_.resize(trace_length);
      on_path_[members[i]] = 0;
      path_.pop_back();
      monitor_.poll(steps() - steps_before);
      if (resume < depth()) return resume;
    }
    return depth();
  }

  int visit_leaf() {
    const std::span<const int> order = partition_.order();
    std::uint64_t certificate = 0;
    for (int i = 0; i < std::ssize(order); ++i) {
      std::uint64_t row = graph_.node_colours[order[i]];
      for (const auto& arc : graph_.arcs(order[i])) {
        row += scramble(arc.colour + partition_.position(arc.to));
      }
      certificate = scramble(certificate + row);
      other_steps_ += std::ssize(graph_.arcs(order[i]));
    }
    if (!record(certificate)) return depth();
    if (ahead_) {
      ahead_ = false;
      best_trace_ = trace_;
      best_path_ = path_;
      best_order_.assign_range(order);
      return depth();
    }
    // The same graph again, so the rest of this branch mirrors one that has been searched.
    Automorphism& found = automorphisms_.emplace_back();
    for (int i = 0; i < std::ssize(order); ++i) {
      if (order[i] != best_order_[i]) found.emplace_back(order[i], best_order_[i]);
    }
    return static_cast<int>(std::ranges::mismatch(path_, best_path_).in1 - path_.begin());
  }

  /// `orbit` is a forest over `members` in which the first member of each orbit is its root.
  void merge_orbits(const Automorphism& automorphism, std::span<const int> members,
                    std::vector<int>& orbit) {
    other_steps_ += std::ssize(automorphism);
    for (const auto& [from, to] : automorphism) {
      if (on_path_[from] != 0) return;
    }
    const auto root = [&](int node) {
      auto i = static_cast<int>(std::ranges::lower_bound(members, node) - members.begin());
      while (orbit[i] != i) i = orbit[i] = orbit[orbit[i]];
      return i;
    };
    for (const auto& [from, to] : automorphism) {
      if (!std::ranges::binary_search(members, from) || !std::ranges::binary_search(members, to)) {
        continue;
      }
      const int first = root(from);
      const int second = root(to);
      orbit[std::max(first, second)] = std::min(first, second);
    }
  }

  const ColouredGraph& graph_;
  Monitor& monitor_;
  Partition partition_;
  std::vector<int> path_;
  std::vector<char> on_path_;
  std::vector<std::uint64_t> trace_;
  bool ahead_ = true;  ///< The trace so far beats the best one.
  std::vector<std::uint64_t> best_trace_;
  std::vector<int> best_path_;
  std::vector<int> best_order_;
  std::vector<Automorphism> automorphisms_;
  Index other_steps_ = 0;
  Index step_limit_ = 0;
};

/// Orders the nodes by their heaviest edges, if that tells apart all but the null nodes, as it does
/// in most graphs with continuous weights. It needs no ranks, which take far longer.
std::optional<Permutation> order_by_heaviest_edges(const GraphView& graph) {
  struct Key {
    bool valued = false;
    int role = 0;
    double heaviest_out = 0;
    double second_out = 0;
    double heaviest_in = 0;
    auto operator<=>(const Key&) const = default;
  };
  const GraphShape shape = graph.shape;
  std::vector<Key> keys(shape.nodes);
  for (int i = 0; i < shape.nodes; ++i) {
    double heaviest = 0;
    double second = 0;
    for (int j = 0; j < shape.nodes; ++j) {
      for (int layer = 0; layer < shape.edge_dim; ++layer) {
        const double weight = std::abs(graph.edge(i, j)[layer]);
        second = std::max(second, std::min(heaviest, weight));
        heaviest = std::max(heaviest, weight);
        keys[j].heaviest_in = std::max(keys[j].heaviest_in, weight);
      }
    }
    keys[i] = {false, graph.role(i), heaviest, second, keys[i].heaviest_in};
  }
  for (int i = 0; i < shape.nodes; ++i) {
    keys[i].valued = keys[i].heaviest_out > 0 || keys[i].heaviest_in > 0 ||
                     std::any_of(graph.node(i), graph.node(i) + shape.node_dim,
                                 [](double value) { return value != 0; });
  }
  Permutation order = identity_permutation(shape.nodes);
  std::ranges::stable_sort(order, [&](int i, int j) { return keys[j] < keys[i]; });
  const auto tied = [&](int i, int j) { return keys[i].valued && keys[i] == keys[j]; };
  if (std::ranges::adjacent_find(order, tied) != order.end()) return std::nullopt;
  return order;
}

}  // namespace

Permutation canonical_order(const GraphView& graph, Monitor& monitor) {
  if (std::optional<Permutation> order = order_by_heaviest_edges(graph)) return std::move(*order);
  const ColouredGraph coloured = colour(graph, monitor);
  OrderSearch search(coloured, monitor);
  std::vector<Component> components;
  std::vector<char> seen(coloured.size());
  std::vector<int> nodes;
  for (int root = 0; root < coloured.size(); ++root) {
    if (seen[root] != 0) continue;
    seen[root] = 1;
    nodes.assign(1, root);
    for (std::size_t next = 0; next < nodes.size(); ++next) {
      for (const auto& arc : coloured.arcs(nodes[next])) {
        if (std::exchange(seen[arc.to], 1) == 0) nodes.push_back(arc.to);
      }
    }
    components.push_back(search.run(nodes));
  }
  std::ranges::stable_sort(components, std::greater(), [&](const Component& component) {
    return std::tuple(component.order.size(),
                      coloured.node_colours[component.order[0]] & kValuedNode,
                      component.certificate);
  });
  Permutation order;
  for (const Component& component : components) {
    order.append_range(component.order);
  }
  return order;
}

}  // namespace graphmetry
