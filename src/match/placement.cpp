#include "match/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/products.hpp"
#include "match/node_pairs.hpp"
#include "match/ranges.hpp"

namespace graphmetry {

void Placement::reset(const Problem& problem, std::span<const int> p, Monitor& monitor) {
  problem_ = &problem;
  const int size = problem.size();
  if (state_.field.size() != size) {
    state_.field.resize(size);
    const Index stride = state_.field.stride();
    state_.node_at.assign(stride, 0);
    state_.best_gain.resize(stride);
    state_.best_partner.resize(stride);
    state_.own_field.assign(stride, std::numeric_limits<float>::infinity());
    state_.differences.assign(4 * stride, 0.0F);
    slot_of_.resize(size);
    candidates_.resize(size);
  }
  state_.views = problem.views();
  std::ranges::copy(p, state_.node_at.begin());
  const int* node_at = state_.node_at.data();

  state_.placed.resize(problem.symmetric_views());
  for (int f = 0; f < problem.symmetric_views(); ++f) {
    state_.placed[f].resize(size);
    for (int node = 0; node < size; ++node) {
      const float* row = state_.views[f].graph[node];
      float* placed = state_.placed[f][node];
      for (int i = 0; i < size; ++i) placed[i] = 2 * row[node_at[i]];
    }
  }

  for (int i = 0; i < size; ++i) slot_of_[node_at[i]] = i;
  const kernels::Square* base = problem.linear();
  for (int f = 0; f < std::ssize(state_.views); ++f) {
    const kernels::View& view = state_.views[f];
    const kernels::SparseSquare& sparse = problem.sparse_view(f).graph;
    for_each_range(size, monitor, [&](kernels::Range range) {
      if (sparse.row_starts.empty()) {
        kernels::transposed_product(view.graph, node_at, view.target, base, range, state_.field);
      } else {
        kernels::sparse_product(problem.parity(f), sparse, view.target, slot_of_.data(), base,
                                range, state_.field);
      }
    });
    base = &state_.field;
  }
  if (state_.views.empty()) state_.field = base != nullptr ? *base : kernels::Square(size);
}

bool Placement::try_best_swap_of(int slot) {
  const int partner = state_.best_partner[slot];
  const float terms = std::abs(state_.field[state_.node_at[slot]][slot]) +
                      std::abs(state_.field[state_.node_at[partner]][partner]) +
                      std::abs(state_.field[state_.node_at[slot]][partner]);
  if (!(kernels::swap_gain(state_, slot, partner) > 5e-7F * terms)) return false;
  kernels::apply_swap(state_, slot, partner);
  return true;
}

int Placement::most_promising_slot() const {
  int slot = 0;
  float top = state_.best_gain[0];
  for (int i = 1; i < problem_->size(); ++i) {
    slot = state_.best_gain[i] > top ? i : slot;
    top = std::max(top, state_.best_gain[i]);
  }
  return slot;
}

void Placement::descend(Monitor& monitor) {
  const int size = problem_->size();
  const float* gain = state_.best_gain.data();
  // Rounding errors could make a few swaps look like gains forever. Real descents end far sooner.
  for (int scans = 20 + 3 * size; scans > 0; --scans) {
    kernels::scan_swaps(state_);
    // On few nodes another scan costs less than sorting the gains.
    if (size <= 24 && try_best_swap_of(most_promising_slot())) continue;
    int count = 0;
    for (int i = 0; i < size; ++i) {
      candidates_[count] = i;
      count += static_cast<int>(gain[i] > 0);
    }
    std::sort(candidates_.begin(), candidates_.begin() + count,
              [&](int i, int j) { return gain[i] > gain[j] || (gain[i] == gain[j] && i < j); });
    bool moved = false;
    for (const int slot : std::span(candidates_).first(count)) {
      moved = try_best_swap_of(slot) || moved;
      monitor.poll(Index{size} * size);
    }
    if (!moved) return;
  }
}

bool Placement::all_swaps_lose(float margin) const {
  return !find_node_pair(problem_->size(),
                         [&](int r, int s) { return kernels::swap_gain(state_, r, s) >= -margin; });
}

}  // namespace graphmetry
