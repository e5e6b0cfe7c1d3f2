#include "signal/total_variation.hpp"

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "core/numbers.hpp"
#include "graphmetry/core/threads.hpp"
#include "signal/graph_cache.hpp"
#include "signal/solver/dominant_system.hpp"

namespace graphmetry {
namespace {

/// An excess below this share of the signal's size is rounding.
constexpr double kRounding = 1e-14;
constexpr int kUnreached = std::numeric_limits<int>::max() - 1;

using Piece = std::vector<int>;

/// A flow on the whole graph. Pieces share no node and no open edge, so threads can take one each.
struct Network {
  const SparseMatrix& pattern;
  const Buffer<int>& reverse;
  Buffer<double> room;       // What each direction of an edge can still carry.
  Buffer<int> ends;          // Of the edges; a closed one leads back to its own node.
  Vector levels;             // Of each node's piece.
  Vector excess;             // Of each node's value over its level.
  std::vector<int> heights;  // Lower bounds of the distance to a node below its level.
  std::vector<int> next;     // In the list of the active nodes of one height.
};

/// Levels one piece as far as its edges allow, by push and relabel (Goldberg and Tarjan).
class Leveller {
 public:
  Leveller(Network& network, Monitor& monitor) : net_(network), monitor_(monitor) {}

  /// Returns the parts into which the piece falls, and none if it is flat.
  std::vector<Piece> level(const Piece& piece) {
    double sum = 0;
    Index edges = 0;
    for (const int node : piece) {
      sum += net_.excess[node];
      edges += net_.pattern.length(node);
    }
    const double mean = sum / static_cast<double>(piece.size());
    for (const int node : piece) {
      net_.excess[node] -= mean;
      net_.levels[node] += mean;
    }
    while (measure_heights(piece)) discharge(2 * edges);
    if (queue_.empty() || queue_.size() == piece.size()) return {};
    for (const int node : queue_) {
      for (int e = net_.pattern.starts[node]; e < net_.pattern.starts[node + 1]; ++e) {
        if (net_.heights[net_.ends[e]] == kUnreached) close(node, e);
      }
    }
    return connected_parts(piece);
  }

  std::vector<Piece> connected_parts(const Piece& piece) {
    constexpr int kUnseen = -1;
    for (const int node : piece) net_.heights[node] = kUnseen;
    std::vector<Piece> parts;
    for (const int root : piece) {
      if (net_.heights[root] == kUnseen) {
        const int part = net_.heights[root] = static_cast<int>(parts.size());
        queue_.assign(1, root);
        for (std::size_t k = 0; k < queue_.size(); ++k) {
          for (int e = net_.pattern.starts[queue_[k]]; e < net_.pattern.starts[queue_[k] + 1];
               ++e) {
            if (net_.heights[net_.ends[e]] != kUnseen) continue;
            net_.heights[net_.ends[e]] = part;
            queue_.push_back(net_.ends[e]);
          }
        }
        parts.emplace_back().reserve(queue_.size());
      }
      // In the order of memory, not in that of the search.
      parts[net_.heights[root]].push_back(root);
    }
    return parts;
  }

 private:
  void close(int node, int entry) {
    const int other = std::exchange(net_.ends[entry], node);
    net_.ends[net_.reverse[entry]] = other;
    net_.room[entry] = net_.room[net_.reverse[entry]] = 0;
  }

  /// Sets exact heights, and leaves the nodes that can still pass on an excess in the queue.
  /// Returns whether any of them has one.
  bool measure_heights(const Piece& piece) {
    queue_.clear();
    for (const int node : piece) {
      const bool is_sink = net_.excess[node] < -kRounding;
      net_.heights[node] = is_sink ? 0 : kUnreached;
      if (is_sink) queue_.push_back(node);
    }
    active_.assign(piece.size() + 1, -1);
    highest_ = -1;
    for (std::size_t k = 0; k < queue_.size(); ++k) {
      const int node = queue_[k];
      if (net_.excess[node] > kRounding) activate(node);
      for (int e = net_.pattern.starts[node], end = net_.pattern.starts[node + 1]; e < end; ++e) {
        const int other = net_.ends[e];
        if (net_.heights[other] != kUnreached || net_.room[net_.reverse[e]] <= 0) continue;
        net_.heights[other] = net_.heights[node] + 1;
        queue_.push_back(other);
      }
    }
    monitor_.poll(16 * std::ssize(piece));
    return highest_ >= 0;
  }

  void activate(int node) {
    const int height = net_.heights[node];
    net_.next[node] = std::exchange(active_[height], node);
    highest_ = std::max(highest_, height);
  }

  /// Sweeps from the highest nodes down, until that has cost twice as much as measuring anew.
  void discharge(Index budget) {
    while (highest_ >= 0 && budget > 0) {
      for (int height = std::exchange(highest_, -1); height >= 0; --height) {
        while (active_[height] >= 0) {
          const int node = std::exchange(active_[height], net_.next[active_[height]]);
          push_or_relabel(node);
          budget -= net_.pattern.length(node);
        }
        budget -= 1;
      }
      // Only the nodes that rose above the sweep are still waiting.
      while (highest_ >= 0 && active_[highest_] < 0) --highest_;
      monitor_.poll(1024);
    }
  }

  /// Gives each sink only what it lacks. A hub would otherwise pour everything into one leaf after
  /// another, and scan all its edges each time.
  void fill_sinks(int node) {
    for (int e = net_.pattern.starts[node];
         e < net_.pattern.starts[node + 1] && net_.excess[node] > 0; ++e) {
      const int other = net_.ends[e];
      const double amount = std::min({net_.excess[node], net_.room[e], -net_.excess[other]});
      if (amount <= 0) continue;
      net_.room[e] -= amount;
      net_.room[net_.reverse[e]] += amount;
      net_.excess[other] += amount;
      net_.excess[node] -= amount;
    }
  }

  void push_or_relabel(int node) {
    const int height = net_.heights[node];
    if (height == 1) fill_sinks(node);
    double excess = net_.excess[node];
    int lowest = kUnreached;
    for (int e = net_.pattern.starts[node], end = net_.pattern.starts[node + 1];
         e < end && excess > 0; ++e) {
      if (net_.room[e] <= 0) continue;
      const int other = net_.ends[e];
      if (net_.heights[other] >= height) {
        lowest = std::min(lowest, net_.heights[other]);
        continue;
      }
      const double amount = std::min(excess, net_.room[e]);
      excess -= amount;
      net_.room[e] -= amount;
      net_.room[net_.reverse[e]] += amount;
      const bool was_idle = net_.excess[other] <= kRounding;
      net_.excess[other] += amount;
      if (was_idle && net_.excess[other] > kRounding) activate(other);
    }
    net_.excess[node] = excess;
    if (excess <= kRounding) return;
    net_.heights[node] = lowest + 1 < std::ssize(active_) ? lowest + 1 : kUnreached;
    if (net_.heights[node] != kUnreached) activate(node);
  }

  Network& net_;
  Monitor& monitor_;
  std::vector<int> queue_;
  std::vector<int> active_;  // The first node of each height's list.
  int highest_ = -1;
};

}  // namespace

TotalVariation::TotalVariation(const Graph& graph, Monitor& monitor)
    : monitor_(monitor),
      order_(local_order(graph, monitor)),
      weights_(transposed(restrict_to(graph.weights(), order_, monitor).system.weights, monitor)),
      reverse_(weights_.entries()) {
  // The rows are sorted, so each meets its edges in the order in which they are listed.
  Buffer<int> next = weights_.starts;
  for (Index e = 0; e < weights_.entries(); ++e) reverse_[e] = next[weights_.columns[e]]++;
}

TotalVariation::Fit TotalVariation::fit(const Vector& signal, double strength) const {
  const int n = weights_.rows();
  const double unit = unit_of(signal);
  Network network{weights_,
                  reverse_,
                  weights_.values,
                  weights_.columns,
                  Vector::Zero(n),
                  signal(order_) / unit,
                  std::vector<int>(n),
                  std::vector<int>(n)};
  for (double& room : network.room) room *= strength / unit;
  std::vector<Leveller> levellers(num_threads(), {network, monitor_});
  std::vector<Piece> pieces = levellers[0].connected_parts(identity_permutation(n));
  Fit result{Vector(n), 0};
  while (!pieces.empty()) {
    std::ranges::sort(pieces, std::greater(), &Piece::size);
    std::vector<std::vector<Piece>> parts(pieces.size());
    parallel_for(std::ssize(pieces), static_cast<int>(levellers.size()), monitor_,
                 [&](Index k, int worker) { parts[k] = levellers[worker].level(pieces[k]); });
    pieces.clear();
    for (std::vector<Piece>& split : parts) {
      result.pieces += split.empty();
      pieces.append_range(split | std::views::as_rvalue);
    }
  }
  result.values(order_) = network.levels * unit;
  return result;
}

}  // namespace graphmetry
