#include "signal/reduction/exact_kron.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "signal/solver/system_solver.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {

ExactKron::ExactKron(const Graph& graph, std::span<const int> keep, std::span<const int> position,
                     Monitor& monitor)
    : graph_(graph), keep_(keep), position_(position), monitor_(monitor) {
  std::vector<std::uint8_t> marked(graph.n_nodes());
  for (const int node : keep) marked[node] = 1;
  std::vector<int> seen_from(keep.size(), -1);
  for (int root = 0; root < graph.n_nodes(); ++root) {
    if (marked[root] != 0) continue;
    Island island;
    breadth_first(graph.weights(), root, marked, island.nodes, monitor);
    for (const int node : island.nodes) {
      graph.weights().for_row(node, [&](int other, double /*weight*/) {
        const int place = position[other];
        if (place >= 0 && std::exchange(seen_from[place], root) != root)
          island.shore.push_back(place);
      });
    }
    std::ranges::sort(island.shore);
    if (island.shore.size() > 1) islands_.push_back(std::move(island));
  }
  std::ranges::stable_sort(islands_, {}, [](const Island& island) { return island.shore.size(); });
}

bool ExactKron::lay_out(Index max_edges) {
  const int kept = static_cast<int>(keep_.size());
  const Index longest = islands_.empty() ? 0 : std::ssize(islands_.back().shore);
  if (longest * (longest - 1) / 2 > max_edges) return false;
  SparseEntries touches;
  for (int i = 0; i < std::ssize(islands_); ++i) {
    for (const int place : islands_[i].shore) touches.add(place, i);
  }
  const SparseMatrix islands_at = group_by_row(kept, touches);
  std::vector<int> seen_from(kept, -1);
  std::vector<double> direct(kept);
  std::vector<int> row;
  std::vector<int> merged;
  upper_ = {};
  upper_.columns.reserve(longest * (longest - 1) / 2);
  upper_.values.reserve(longest * (longest - 1) / 2);
  for (int place = 0; place < kept; ++place) {
    row.clear();
    const auto add = [&](int other) {
      if (other > place && std::exchange(seen_from[other], place) != place) row.push_back(other);
    };
    // The longest shore comes first: it is sorted already, and often most of the row.
    std::size_t sorted = 0;
    for (int e = islands_at.starts[place + 1] - 1; e >= islands_at.starts[place]; --e) {
      const std::vector<int>& shore = islands_[islands_at.columns[e]].shore;
      std::for_each(std::ranges::upper_bound(shore, place), shore.end(), add);
      if (sorted == 0) sorted = row.size();
      monitor_.poll(std::ssize(shore));
    }
    graph_.weights().for_row(keep_[place], [&](int other, double weight) {
      add(position_[other]);
      if (position_[other] > place) direct[position_[other]] = weight;
    });
    const auto middle = row.begin() + static_cast<Index>(sorted);
    std::sort(middle, row.end());
    merged.resize(row.size());
    std::merge(row.begin(), middle, middle, row.end(), merged.begin());
    for (const int other : merged) upper_.push(other, std::exchange(direct[other], 0));
    upper_.end_row();
    if (upper_.entries() > max_edges) return false;
  }
  return true;
}

SparseMatrix ExactKron::compute(bool& converged) {
  Index work = 0;
  for (const Island& island : islands_) work += std::ssize(island.shore) * std::ssize(island.nodes);
  monitor_.begin("reducing", work);
  const auto alike = [](const Island& a, const Island& b) {
    return std::bit_width(a.shore.size() - 1) == std::bit_width(b.shore.size() - 1);
  };
  for (const auto islands : islands_ | std::views::chunk_by(alike))
    converged &= solve_together(islands);
  return std::move(upper_);
}

// Column j raises the j-th node of every shore to potential 1. The current that then reaches
// another node of that shore is the weight of the new edge between the two.
bool ExactKron::solve_together(std::span<const Island> islands) {
  std::vector<int> nodes;
  for (const Island& island : islands) nodes.append_range(island.nodes);
  Restriction restriction = restrict_to(graph_.weights(), nodes, monitor_);
  SparseMatrix& border = restriction.border;
  Index row = 0;
  for (const Island& island : islands) {
    const Index end = row + std::ssize(island.nodes);
    for (int e = border.starts[row]; e < border.starts[end]; ++e) {
      const auto found = std::ranges::lower_bound(island.shore, position_[border.columns[e]]);
      border.columns[e] = static_cast<int>(found - island.shore.begin());
    }
    row = end;
  }

  const Index columns = std::ssize(islands.back().shore) - 1;
  SystemSolver solver(std::move(restriction.system), columns, {.tol = 1e-12}, monitor_);
  solver.factor_exactly();
  bool converged = true;
  const Index batch = signals_per_batch(std::ssize(nodes));
  Matrix potentials;
  Matrix currents;
  for (Index first = 1; first <= columns; first += batch) {
    const Index count = std::min(batch, columns + 1 - first);
    potentials.setZero(std::ssize(nodes), count);
    for (Index k = 0; k < potentials.rows(); ++k) {
      border.for_row(k, [&](int j, double weight) {
        if (j >= first && j < first + count) potentials(k, j - first) = weight;
      });
    }
    converged &= solver.solve(potentials);
    Index k = 0;
    for (const Island& island : islands) {
      const Index last = std::min(first + count, std::ssize(island.shore));
      currents.setZero(last, count);
      for (const Index end = k + std::ssize(island.nodes); k < end; ++k) {
        border.for_row(k, [&](int i, double weight) {
          if (i < last) currents.row(i) += weight * potentials.row(k);
        });
      }
      for (Index i = 0; i + 1 < last && first < last; ++i) {
        const Index from = std::max(first, i + 1);
        add_to_row(island.shore[i], std::span(island.shore).subspan(from, last - from),
                   &currents(i, from - first));
      }
      monitor_.poll(currents.size());
    }
    monitor_.advance(count * std::ssize(nodes));
  }
  return converged;
}

void ExactKron::add_to_row(int row, std::span<const int> columns, const double* weights) {
  const auto end = upper_.columns.begin() + upper_.starts[row + 1];
  auto place = upper_.columns.begin() + upper_.starts[row];
  for (const int column : columns) {
    if (*place != column) place = std::lower_bound(place, end, column);
    // An iteration's error can make a tiny current negative.
    upper_.values[place++ - upper_.columns.begin()] += std::max(*weights++, 0.0);
  }
}

}  // namespace graphmetry
