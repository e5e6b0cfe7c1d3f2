#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/linalg.hpp"

namespace graphmetry {

struct RoleTable {
  struct Row {
    int node;
    int group;
    int slot;
    int count;     ///< Graphs of the group in which the node took the slot.
    double share;  ///< Of the group's graphs that have the node.
  };
  std::vector<Row> rows;  ///< By node, then by group, then by falling count; none is 0.
  /// For each node, how far its shares differ between the groups: their mean squared distance from
  /// its overall shares. It is 0 if they agree, and 1/2 for two equal groups with a slot each.
  std::vector<double> change;
};

/// Which node took which slot, and how often.
/// @param nodes Graphs by slots: the number of the node that is there, or -1. A node has the same
///   number in all graphs.
/// @param groups One for each graph, from 0.
[[nodiscard]] RoleTable role_table(const Eigen::Ref<const MatrixOf<int>>& nodes,
                                   std::span<const int> groups);

}  // namespace graphmetry
