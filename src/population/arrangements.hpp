#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry {

/// The ways to deal the rows of a design out to the graphs within blocks: all that differ if there
/// are at most `wanted` beside the observed one, and otherwise `wanted` random ones.
class Arrangements {
 public:
  Arrangements(const Matrix& design, const std::vector<std::vector<Index>>& blocks, Index wanted,
               Random random);

  /// Whether they are all there are, the observed one included.
  [[nodiscard]] bool are_all() const { return all_; }
  [[nodiscard]] Index size() const { return size_; }

  /// The design's row for each graph.
  void write(Index number, std::span<int> rows) const;

 private:
  struct Kind {
    int row;
    int count;
  };
  struct Block {
    std::vector<int> graphs;
    std::vector<Kind> kinds;  ///< Its distinct rows.
    Index ways = 1;
  };

  static void write_numbered(const Block& block, Index number, std::span<int> rows);

  std::vector<Block> blocks_;
  Random random_;
  Index size_ = 1;
  bool all_ = true;
};

}  // namespace graphmetry
