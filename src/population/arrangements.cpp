#include "population/arrangements.hpp"

#include <algorithm>

namespace graphmetry {

Arrangements::Arrangements(const Matrix& design, const std::vector<std::vector<Index>>& blocks,
                           Index wanted, Random random)
    : random_(random) {
  for (const std::vector<Index>& graphs : blocks) {
    Block& block = blocks_.emplace_back();
    block.graphs.assign_range(graphs);
    // The multinomial coefficient, one graph at a time. It never falls.
    for (Index seen = 1; seen <= std::ssize(graphs) && all_; ++seen) {
      const int graph = block.graphs[seen - 1];
      auto kind = std::ranges::find_if(
          block.kinds, [&](Kind other) { return design.row(other.row) == design.row(graph); });
      if (kind == block.kinds.end()) kind = block.kinds.insert(kind, {graph, 0});
      block.ways = block.ways * seen / ++kind->count;
      all_ = block.ways <= (wanted + 1) / size_;
    }
    size_ = all_ ? size_ * block.ways : wanted;
  }
}

void Arrangements::write(Index number, std::span<int> rows) const {
  Random random = random_.stream(number);
  for (const Block& block : blocks_) {
    if (all_) {
      write_numbered(block, number % block.ways, rows);
      number /= block.ways;
      continue;
    }
    for (int i = 0; i < std::ssize(block.graphs); ++i) {
      rows[block.graphs[i]] = block.graphs[i];
      std::swap(rows[block.graphs[i]], rows[block.graphs[random.below(i + 1)]]);
    }
  }
}

/// In lexicographic order.
void Arrangements::write_numbered(const Block& block, Index number, std::span<int> rows) {
  std::vector<Kind> left = block.kinds;
  Index ways = block.ways;
  Index places = std::ssize(block.graphs);
  for (const int graph : block.graphs) {
    for (Kind& kind : left) {
      const Index starting_so = ways * kind.count / places;
      if (number < starting_so) {
        rows[graph] = kind.row;
        ways = starting_so;
        --kind.count;
        break;
      }
      number -= starting_so;
    }
    --places;
  }
}

}  // namespace graphmetry
