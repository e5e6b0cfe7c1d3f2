#include "match/graduated.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "match/ranges.hpp"
#include "match/relaxation.hpp"
#include "match/signatures.hpp"

namespace graphmetry {
namespace {

using kernels::Square;

/// The part of the old scores that a step keeps. Without it, plans may swing between two states.
constexpr float kInertia = 0.2F;

/// The spread of the gradient at a random permutation: the natural unit of temperature.
double temperature_unit(const Problem& problem, Monitor& monitor) {
  const auto spread = [&](const Square& matrix) { return interaction_spread(matrix, monitor); };
  double variance = problem.linear() != nullptr ? std::pow(spread(*problem.linear()), 2) : 0;
  for (const kernels::View& view : problem.views()) {
    variance += problem.size() * std::pow(spread(view.target) * spread(view.graph), 2);
  }
  return std::max(std::sqrt(variance), 1e-12);
}

/// A factor for the scores of each node of one side: 1, or less for a node whose edges weigh more
/// than the average. Empty unless all views are sparse, for only then are most scores near zero.
///
/// Between hubs, plain scores are so large that all claim the largest one, and Sinkhorn's scaling
/// cannot part them in time. Damped like this, they are cosines.
std::vector<float> hub_damping(const Problem& problem,
                               kernels::SparseSquare Problem::SparseView::* side) {
  std::vector<float> factors(problem.size());
  for (int f = 0; f < std::ssize(problem.views()); ++f) {
    const Problem::SparseView& view = problem.sparse_view(f);
    if (view.target.row_starts.empty() || view.graph.row_starts.empty()) return {};
    const kernels::SparseSquare& matrix = view.*side;
    for (int i = 0; i < problem.size(); ++i) {
      for (int entry = matrix.row_starts[i]; entry < matrix.row_starts[i + 1]; ++entry) {
        factors[i] += matrix.values[entry] * matrix.values[entry];
      }
    }
  }
  const float average =
      std::reduce(factors.begin(), factors.end()) / static_cast<float>(problem.size());
  for (float& factor : factors) factor = factor > average ? std::sqrt(average / factor) : 1;
  return factors;
}

void damp(const Square& scores, std::span<const float> of_nodes, std::span<const float> of_slots,
          Monitor& monitor, Square& out) {
  for_each_range(scores.size(), monitor, [&](kernels::Range rows) {
    for (int u = rows.begin; u < rows.end; ++u) {
      std::transform(of_slots.begin(), of_slots.end(), scores[u], out[u],
                     [of_node = of_nodes[u]](float of_slot, float score) {
                       return score * of_node * of_slot;
                     });
    }
  });
}

void add_noise(double amplitude, Random& random, Monitor& monitor, Square& scores) {
  const int size = scores.size();
  // Each row takes a stretch of one table, which is far cheaper than a draw for every entry.
  std::vector<float> table(4 * Index{size});
  for (float& value : table) value = static_cast<float>(amplitude * (2 * random.uniform() - 1));
  Permutation starts = identity_permutation(3 * size);
  random.shuffle(starts);
  for_each_range(size, monitor, [&](kernels::Range rows) {
    for (int u = rows.begin; u < rows.end; ++u) {
      std::transform(scores[u], scores[u] + size, &table[starts[u]], scores[u], std::plus());
    }
  });
}

Permutation cool(const Problem& problem, const Cooling& cooling, double unit,
                 Relaxation& relaxation, Square& plan, Square& scores, Monitor& monitor) {
  // The scores sum the gradients so far, each `kInertia` times as heavy as the next.
  relaxation.gradient(plan, 0, scores);
  double weight = 1;
  const std::vector<float> of_nodes = hub_damping(problem, &Problem::SparseView::graph);
  const std::vector<float> of_slots = hub_damping(problem, &Problem::SparseView::target);
  for (int step = 0; step < cooling.steps; ++step) {
    const double beta = cooling.first_beta * std::pow(cooling.last_beta / cooling.first_beta,
                                                      step / std::max(1.0, cooling.steps - 1.0));
    // The plan is free until it is softened, so it holds the damped scores.
    if (!of_nodes.empty()) damp(scores, of_nodes, of_slots, monitor, plan);
    relaxation.soften(of_nodes.empty() ? scores : plan, static_cast<float>(beta / unit / weight),
                      step <= 1, plan);
    relaxation.gradient(plan, kInertia, scores);
    weight = 1 + kInertia * weight;
  }
  return relaxation.harden(scores, true);
}

}  // namespace

Permutation graduated_assignment(const Problem& problem, const Cooling& cooling, Random random,
                                 Monitor& monitor) {
  const double unit = temperature_unit(problem, monitor);
  Relaxation relaxation(problem, monitor);
  Square scores;
  Square plan(problem.size());
  signature_scores(problem, monitor, scores);
  const double signature_unit = std::max(interaction_spread(scores, monitor), 1e-3 * unit);
  add_noise(cooling.noise * signature_unit, random, monitor, scores);
  relaxation.soften(scores, static_cast<float>(1 / signature_unit), true, plan);
  return cool(problem, cooling, unit, relaxation, plan, scores, monitor);
}

Permutation graduated_assignment(const Problem& problem, const Cooling& cooling,
                                 std::span<const int> p, std::span<const int> patch,
                                 Monitor& monitor) {
  const int size = problem.size();
  std::vector<float> shares(size, 1 / static_cast<float>(size - std::ssize(patch)));
  for (const int slot : patch) shares[slot] = 0;
  Square plan(size);
  for (int slot = 0; slot < size; ++slot) {
    if (shares[slot] > 0) std::ranges::copy(shares, plan[p[slot]]);
  }
  for (const int slot : patch) plan[p[slot]][slot] = 1;
  Relaxation relaxation(problem, monitor);
  Square scores(size);
  return cool(problem, cooling, temperature_unit(problem, monitor), relaxation, plan, scores,
              monitor);
}

}  // namespace graphmetry
