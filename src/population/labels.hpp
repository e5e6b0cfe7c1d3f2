#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/types.hpp"

namespace graphmetry {

/// The graphs of each label.
/// @throws std::invalid_argument unless there is a label for each graph, and they are 0, 1, 2, ...
[[nodiscard]] inline std::vector<std::vector<Index>> members_by_label(std::span<const int> labels,
                                                                      Index graphs,
                                                                      std::string_view noun) {
  require(std::ssize(labels) == graphs, "there are ", graphs, " graphs, but ", noun, " for ",
          labels.size());
  std::vector<std::vector<Index>> members;
  for (Index g = 0; g < graphs; ++g) {
    require(labels[g] >= 0 && labels[g] < graphs, noun, " must count from 0; graph ", g, " has ",
            labels[g]);
    if (labels[g] >= std::ssize(members)) members.resize(labels[g] + 1);
    members[labels[g]].push_back(g);
  }
  for (Index label = 0; label < std::ssize(members); ++label) {
    require(!members[label].empty(), noun, " must count from 0, but no graph has ", label);
  }
  return members;
}

/// The graphs of each block; without blocks, each graph is its own.
[[nodiscard]] inline std::vector<std::vector<Index>> blocks_or_singles(
    const std::vector<int>& blocks, Index graphs) {
  return members_by_label(blocks.empty() ? identity_permutation(static_cast<int>(graphs)) : blocks,
                          graphs, "blocks");
}

}  // namespace graphmetry
