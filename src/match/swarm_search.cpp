#include "match/swarm_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "match/checks.hpp"

namespace graphmetry {
namespace {

using kernels::kSwarmSize;

/// Beyond these, one descent at a time is faster, or the cells leave the first-level cache.
constexpr int kMostNodes = 16;
constexpr Index kMostCells = 1600;
constexpr double kNorm = 23'000;
constexpr int kSweeps = 2;

bool has_loops(const GraphView& graph) {
  for (int i = 0; i < graph.shape.nodes; ++i) {
    for (int layer = 0; layer < graph.shape.edge_dim; ++layer) {
      if (graph.edge(i, i)[layer] != 0) return true;
    }
  }
  return false;
}

}  // namespace

bool SwarmSearch::load(const MatchTask& task, double node_weight, double squared_distance) {
  const GraphShape shape = task.graph.shape;
  if (shape.nodes > kMostNodes || shape.values() > kMostCells) return false;
  wanted_.shape = shape;
  wanted_.undirected = !find_asymmetry(task.graph) && !find_asymmetry(task.target);
  wanted_.loops = has_loops(task.graph) && has_loops(task.target);
  wanted_.roles.assign_range(task.roles);
  if (wanted_ != structure_) {
    structure_ = wanted_;
    arrange();
  }
  if (swarm_.exchanges.empty()) return false;

  const double norms =
      quantise(task.target, node_weight, swarm_.target) * quantise(task.graph, node_weight, start_);
  // The objective counts in units of about norms / 16,000.
  if (norms == 0 || squared_distance < 0.05 * norms) return false;
  for (int i = 0; i < shape.nodes; ++i) start_.push_back(static_cast<std::int16_t>(i));
  const std::int16_t* target = swarm_.target.data();
  const int width = swarm_.width;
  for (Index first = 0; first < std::ssize(swarm_.exchanges); first += width) {
    const kernels::Swarm::Exchange* exchanges = &swarm_.exchanges[first];
    std::int16_t* differences = &swarm_.target_differences[first];
    for (int e = 0; e < width - 1; ++e) {
      differences[e] = static_cast<std::int16_t>(target[exchanges[e].first / kSwarmSize] -
                                                 target[exchanges[e].second / kSwarmSize]);
    }
  }
  return true;
}

void SwarmSearch::arrange() {
  const auto [size, layers, attributes] = structure_.shape;
  const bool undirected = structure_.undirected;
  // Each cell belongs to a pair of nodes, or to one node given twice.
  struct Cell {
    int group, from, to;
  };
  std::vector<Cell> cells;
  groups_.clear();
  sources_.clear();
  const auto add = [&](int from, int to, int source) {
    cells.push_back({static_cast<int>(groups_.size()), from, to});
    sources_.push_back(source);
  };
  const auto close_group = [&](bool of_nodes, double weight) {
    groups_.push_back({static_cast<int>(cells.size()), of_nodes, weight});
  };
  for (int layer = 0; layer < layers; ++layer) {
    for (int i = 0; i < size; ++i) {
      for (int j = undirected ? i + 1 : 0; j < size; ++j) {
        if (i != j) add(i, j, (i * size + j) * layers + layer);
      }
    }
    close_group(false, undirected ? 2 : 1);
    if (!structure_.loops) continue;
    for (int i = 0; i < size; ++i) add(i, i, (i * size + i) * layers + layer);
    close_group(false, 1);
  }
  for (int attribute = 0; attribute < attributes; ++attribute) {
    for (int i = 0; i < size; ++i) add(i, i, i * attributes + attribute);
    close_group(true, 1);
  }
  for (int i = 0; i < size; ++i) cells.push_back({static_cast<int>(groups_.size()), i, i});

  std::vector<int> cell_at((groups_.size() + 1) * size * size);
  const auto at = [&, n = size](int group, int from, int to) -> int& {
    if (undirected && from > to) std::swap(from, to);
    return cell_at[(group * n + from) * n + to];
  };
  for (int c = 0; c < std::ssize(cells); ++c) at(cells[c].group, cells[c].from, cells[c].to) = c;
  swarm_.exchanges.clear();
  const std::vector<int>& roles = structure_.roles;
  for (int r = 0; r < size; ++r) {
    std::vector<int> own_cells;
    for (int c = 0; c < std::ssize(cells); ++c) {
      if (cells[c].from == r || cells[c].to == r) own_cells.push_back(c);
    }
    for (int s = r + 1; s < size; ++s) {
      if (!roles.empty() && roles[r] != roles[s]) continue;
      const auto swapped = [&](int node) { return node == r ? s : (node == s ? r : node); };
      const std::size_t before = swarm_.exchanges.size();
      for (const int c : own_cells) {
        const int image = at(cells[c].group, swapped(cells[c].from), swapped(cells[c].to));
        // The edge between the two stays, or is exchanged with its reverse just once.
        if (image == c || cells[c].from == s) continue;
        swarm_.exchanges.push_back({static_cast<std::uint16_t>(c * kSwarmSize),
                                    static_cast<std::uint16_t>(image * kSwarmSize)});
      }
      swarm_.width = static_cast<int>(swarm_.exchanges.size() - before);
    }
  }
  swarm_.target_differences.resize(swarm_.exchanges.size());
  swarm_.cells.resize(cells.size() * kSwarmSize);
  centred_.resize(sources_.size());
  found_.resize(size);
}

double SwarmSearch::quantise(const GraphView& graph, double node_weight,
                             std::vector<std::int16_t>& out) {
  // Removing each group's mean changes no gain, and leaves more bits for what does.
  double squared_norm = 0;
  int first = 0;
  for (const Group& group : groups_) {
    const double* values = group.of_nodes ? graph.node_attributes : graph.edges;
    const std::span<double> cells = std::span(centred_).subspan(first, group.end - first);
    for (double& cell : cells) cell = values[sources_[first++]];
    const double mean = std::reduce(cells.begin(), cells.end()) / static_cast<double>(cells.size());
    const double root = std::sqrt(group.of_nodes ? node_weight : group.weight);
    for (double& cell : cells) cell = (cell - mean) * root;
    squared_norm += std::transform_reduce(cells.begin(), cells.end(), cells.begin(), 0.0);
  }
  const double norm = std::sqrt(squared_norm);
  const double scale = norm > 0 ? kNorm / norm : 0;
  out.resize(centred_.size());
  std::ranges::transform(centred_, out.begin(), [&](double cell) {
    return static_cast<std::int16_t>(static_cast<float>(cell * scale));
  });
  return norm;
}

void SwarmSearch::run(Index flights, Random& random, Incumbent& best, Monitor& monitor) {
  const auto swaps = static_cast<int>(swarm_.exchanges.size() / swarm_.width);
  const auto cell_in = [&](Index cell, Index lane) {
    return swarm_.cells[cell * kSwarmSize + lane];
  };
  const Index first_node_cell = std::ssize(sources_);
  kicks_.resize(found_.size() * 3 / 2);
  int best_value = std::numeric_limits<std::int16_t>::min();
  for (; flights > 0 && !best.is_optimal(); --flights) {
    // Each lane gets half of the kicks, except the first, which descends from the start itself.
    for (kernels::Swarm::Kick& kick : kicks_) {
      kick = {random.below(swaps), static_cast<std::uint16_t>(random.next() << 1U)};
    }
    kernels::run_swarm(swarm_, start_, kicks_, kSweeps);
    const Index lane = std::ranges::max_element(swarm_.values) - swarm_.values;
    monitor.poll(std::ssize(swarm_.exchanges));
    if (swarm_.values[lane] < best_value - 8) continue;  // Closer values may be rounding.
    for (int i = 0; i < std::ssize(found_); ++i) found_[i] = cell_in(first_node_cell + i, lane);
    best_value = std::max<int>(best_value, swarm_.values[lane]);
    if (!best.offer(found_)) continue;
    for (Index c = 0; c < std::ssize(start_); ++c) start_[c] = cell_in(c, lane);
  }
}

}  // namespace graphmetry
