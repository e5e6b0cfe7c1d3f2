#include "match/partition.hpp"

#include <algorithm>

#include "graphmetry/core/random.hpp"

namespace graphmetry {

Partition::Partition(const ColouredGraph& graph)
    : graph_(graph),
      position_(graph.size()),
      cell_of_(graph.size()),
      key_(graph.size()),
      length_(graph.size()),
      touched_(graph.size()),
      waiting_(graph.size()) {}

void Partition::reset(std::span<const int> nodes) {
  clear_waiting();
  splits_.clear();
  order_.assign_range(nodes);
  length_[0] = static_cast<int>(nodes.size());
  for (int i = 0; i < length_[0]; ++i) {
    position_[nodes[i]] = i;
    cell_of_[nodes[i]] = 0;
  }
  wait(0);
  for (const int node : nodes) touch(node, graph_.node_colours[node]);
  split_touched_cells();
}

void Partition::individualise(int node) {
  touch(node, 0);
  split_touched_cells();
}

std::uint64_t Partition::refine_step() {
  const int start = splitters_[next_splitter_++];
  waiting_[start] = 0;
  splitter_nodes_.assign_range(cell(start));  // Touching reorders cells.
  for (const int node : splitter_nodes_) {
    for (const auto& arc : graph_.arcs(node)) touch(arc.to, arc.colour);
    steps_ += 1 + std::ssize(graph_.arcs(node));
  }
  return split_touched_cells();
}

void Partition::undo_to(int cells_before) {
  clear_waiting();
  for (; cells() > cells_before; splits_.pop_back()) {
    const int start = splits_.back();
    const int parent = cell_of_[order_[start - 1]];
    for (const int node : cell(start)) cell_of_[node] = parent;
    length_[parent] += length_[start];
  }
}

void Partition::move(int node, int position) {
  const int other = order_[position];
  order_[position_[node]] = other;
  position_[other] = position_[node];
  order_[position] = node;
  position_[node] = position;
}

void Partition::touch(int node, std::uint64_t key) {
  const int start = cell_of_[node];
  if (length_[start] == 1) return;
  const int untouched_end = start + length_[start] - touched_[start];
  if (position_[node] >= untouched_end) {
    key_[node] += key;
    return;
  }
  if (touched_[start]++ == 0) touched_cells_.push_back(start);
  move(node, untouched_end - 1);
  key_[node] = key;
}

std::uint64_t Partition::split_touched_cells() {
  std::ranges::sort(touched_cells_);
  std::uint64_t hash = 0;
  for (const int start : touched_cells_) hash = hash_of(hash, start, split(start));
  touched_cells_.clear();
  if (is_discrete()) clear_waiting();
  return hash;
}

/// The untouched nodes stay first, and the touched ones form a cell for each key. The cost is that
/// of sorting the touched nodes, however large the cell.
std::uint64_t Partition::split(int start) {
  const int end = start + length_[start];
  const int first_touched = end - touched_[start];
  touched_[start] = 0;
  std::sort(order_.begin() + first_touched, order_.begin() + end,
            [&](int a, int b) { return key_[a] < key_[b]; });
  steps_ += end - first_touched;

  std::uint64_t hash = 0;
  int current = start;
  for (int i = first_touched; i < end; ++i) {
    const int node = order_[i];
    if (i == first_touched || key_[node] != key_[order_[i - 1]]) {
      hash = scramble(hash + key_[node]) + i;
      if (i > start) {
        length_[current] = i - current;
        current = i;
        splits_.push_back(i);
      }
    }
    position_[node] = i;
    cell_of_[node] = current;
  }
  length_[current] = end - current;

  // Arcs into the largest piece follow from those into the others and into the whole (Hopcroft).
  int spared = start;
  if (waiting_[start] == 0) {
    for (int piece = start; piece < end; piece += length_[piece]) {
      if (length_[piece] > length_[spared]) spared = piece;
    }
  }
  for (int piece = start; piece < end; piece += length_[piece]) {
    if (piece != spared) wait(piece);
  }
  return hash;
}

void Partition::wait(int start) {
  waiting_[start] = 1;
  splitters_.push_back(start);
}

void Partition::clear_waiting() {
  for (; next_splitter_ < splitters_.size(); ++next_splitter_) {
    waiting_[splitters_[next_splitter_]] = 0;
  }
  splitters_.clear();
  next_splitter_ = 0;
}

}  // namespace graphmetry
