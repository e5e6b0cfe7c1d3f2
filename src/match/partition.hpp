#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "match/coloured_graph.hpp"

namespace graphmetry {

/// An ordered partition of some nodes of a graph into cells, for colour refinement. A cell is known
/// by the position where it starts. Every step depends on colours and positions alone, never on the
/// nodes' numbers, so relabelled copies go through the same steps.
class Partition {
 public:
  explicit Partition(const ColouredGraph& graph);

  /// Starts over with one cell for each colour among `nodes`, which must be whole components.
  void reset(std::span<const int> nodes);

  /// Moves a node to a cell of its own.
  void individualise(int node);

  /// False once the nodes of each cell have equally coloured arcs into every cell.
  [[nodiscard]] bool can_refine() const { return next_splitter_ < splitters_.size(); }

  /// Splits all cells by their arcs into the next waiting cell.
  /// @returns a hash of the splits.
  std::uint64_t refine_step();

  /// Merges the cells that were split off since there were `cells` of them.
  void undo_to(int cells);

  [[nodiscard]] int cells() const { return 1 + static_cast<int>(splits_.size()); }
  [[nodiscard]] bool is_discrete() const { return cells() == std::ssize(order_); }
  [[nodiscard]] std::span<const int> order() const { return order_; }
  [[nodiscard]] std::span<const int> cell(int start) const {
    return order().subspan(start, length_[start]);
  }
  [[nodiscard]] int position(int node) const { return position_[node]; }

  /// Arcs and nodes visited so far.
  [[nodiscard]] Index steps() const { return steps_; }

 private:
  void move(int node, int position);
  void touch(int node, std::uint64_t key);
  std::uint64_t split_touched_cells();
  std::uint64_t split(int start);
  void wait(int start);
  void clear_waiting();

  const ColouredGraph& graph_;
  std::vector<int> order_;
  // By node.
  std::vector<int> position_;
  std::vector<int> cell_of_;
  std::vector<std::uint64_t> key_;
  // By the start of a cell. Its touched nodes are kept at its end.
  std::vector<int> length_;
  std::vector<int> touched_;
  std::vector<char> waiting_;

  std::vector<int> touched_cells_;
  std::vector<int> splitters_;
  std::size_t next_splitter_ = 0;
  std::vector<int> splitter_nodes_;
  std::vector<int> splits_;  ///< Starts of the cells that were split off, oldest first.
  Index steps_ = 0;
};

}  // namespace graphmetry
