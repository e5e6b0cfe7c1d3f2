#include "graphmetry/population/role_table.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "population/labels.hpp"

namespace graphmetry {
namespace {

/// Adds the rows of one node from the (group, slot) of its appearances, and returns its change.
double tabulate(int node, std::vector<std::pair<int, int>>& seats,
                std::vector<RoleTable::Row>& rows) {
  std::ranges::sort(seats);
  const auto total = static_cast<double>(seats.size());
  std::map<int, double> overall;
  double change = 0;
  const auto same_group = [](const auto& a, const auto& b) { return a.first == b.first; };
  for (const auto in_group : seats | std::views::chunk_by(same_group)) {
    const auto size = static_cast<double>(in_group.size());
    const Index first_row = std::ssize(rows);
    for (const auto in_slot : in_group | std::views::chunk_by(std::equal_to())) {
      const auto [group, slot] = in_slot.front();
      const auto count = static_cast<int>(in_slot.size());
      rows.push_back({node, group, slot, count, count / size});
      change += count / total * count / size;
      overall[slot] += count / total;
    }
    std::ranges::stable_sort(rows.begin() + first_row, rows.end(), std::greater(),
                             &RoleTable::Row::count);
  }
  for (const auto& [slot, share] : overall) change -= share * share;
  return change > 1e-12 ? change : 0;
}

}  // namespace

RoleTable role_table(const Eigen::Ref<const MatrixOf<int>>& nodes, std::span<const int> groups) {
  static_cast<void>(members_by_label(groups, nodes.rows(), "groups"));
  std::vector<std::vector<std::pair<int, int>>> seats(
      nodes.size() > 0 ? std::max(0, nodes.maxCoeff() + 1) : 0);
  for (Index g = 0; g < nodes.rows(); ++g) {
    for (int slot = 0; slot < nodes.cols(); ++slot) {
      if (nodes(g, slot) >= 0) seats[nodes(g, slot)].emplace_back(groups[g], slot);
    }
  }
  RoleTable table;
  for (int node = 0; node < std::ssize(seats); ++node) {
    table.change.push_back(tabulate(node, seats[node], table.rows));
  }
  return table;
}

}  // namespace graphmetry
