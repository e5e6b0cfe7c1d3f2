#pragma once

#include <cstdint>
#include <vector>

#include "graphmetry/core/random.hpp"
#include "kernels/swarm.hpp"
#include "match/incumbent.hpp"

namespace graphmetry {

/// Swap search for small graphs: 16 kicked copies of the best permutation descend side by side, in
/// 16-bit fixed point. One descent at a time is bound by latency on so few nodes; this is not.
class SwarmSearch {
 public:
  /// Takes on a task unless it is too large, or its graphs, now `squared_distance` apart, are so
  /// close that 16 bits could not rank better alignments.
  [[nodiscard]] bool load(const MatchTask& task, double node_weight, double squared_distance);

  /// Each flight is one kick and descent of the whole swarm. The first starts from the given order.
  void run(Index flights, Random& random, Incumbent& best, Monitor& monitor);

 private:
  /// What the cells and exchanges depend on. Tasks of one population share it.
  struct Structure {
    GraphShape shape;
    bool undirected = false;
    bool loops = false;
    std::vector<int> roles;
    bool operator==(const Structure&) const = default;
  };
  /// The cells of one layer's edges, of its loops, or of one node attribute.
  struct Group {
    int end;  ///< It starts where the one before ends.
    bool of_nodes;
    double weight;
  };

  void arrange();
  /// @returns the norm of the centred graph.
  double quantise(const GraphView& graph, double node_weight, std::vector<std::int16_t>& out);

  Structure structure_;
  Structure wanted_;
  std::vector<Group> groups_;
  std::vector<int> sources_;  ///< Of each cell, in the graph's edges or node attributes.
  std::vector<double> centred_;
  std::vector<std::int16_t> start_;
  std::vector<kernels::Swarm::Kick> kicks_;
  Permutation found_;
  kernels::Swarm swarm_;
};

}  // namespace graphmetry
