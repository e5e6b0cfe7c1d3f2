#include <algorithm>

#include "kernels/squares.hpp"
#include "match/placement.hpp"

namespace graphmetry::testing {
namespace {

/// The objective from its definition in `kernels::SwapState`.
double objective(const Problem& problem, const Permutation& p) {
  double sum = 0;
  for (int i = 0; i < problem.size(); ++i) {
    if (problem.linear() != nullptr) sum += (*problem.linear())[p[i]][i];
    for (const kernels::View& view : problem.views()) {
      for (int k = 0; k < problem.size(); ++k)
        sum += 0.5 * view.target[i][k] * view.graph[p[i]][p[k]];
    }
  }
  return sum;
}

Permutation swapped(Permutation p, int r, int s) {
  std::swap(p[r], p[s]);
  return p;
}

/// Two random graphs whose positions have the same roles, and their problem.
struct Pair {
  Pair(const Kind& kind, int size, Random& random)
      : a(random_graph(kind, size, random)), b(random_graph(kind, size, random)) {
    b.roles = a.roles;
    Monitor monitor;
    problem.load({.target = a, .graph = b, .roles = a.roles}, 0.5, monitor);
  }
  GraphArray a;
  GraphArray b;
  Problem problem;
};

TEST(Swaps, EachScanFindsTheBestAllowedSwapAndEachSwapGainsWhatItSaid) {
  on_each_instruction_set([] {
    Random random(4);
    Monitor monitor;
    Placement placement;
    for (const int size : kSizes) {
      for (const Kind& kind : all_kinds()) {
        SCOPED_TRACE(kind.name + " on " + std::to_string(size));
        const Pair pair(kind, size, random);
        // Few allowed swaps, anywhere in the matrix, keep the plain search short.
        kernels::Square barred_until(size);
        for (int r = 0; r < size; ++r) std::fill_n(barred_until[r], size, 2.0F);
        std::vector<std::pair<int, int>> allowed;
        for (int count = size > 40 ? 2 : 8; count > 0; --count) {
          const auto [r, s] = allowed.emplace_back(random.below(size), random.below(size));
          barred_until[r][s] = barred_until[s][r] = 1;
        }
        Permutation p = identity_permutation(size);
        placement.reset(pair.problem, p, monitor);
        for (int step = 0; step < 2; ++step) {
          const double before = objective(pair.problem, p);
          const double tolerance = 1e-5 * (size + std::abs(before));
          ASSERT_NEAR(pair.problem.value(p), before, tolerance);
          double best = -std::numeric_limits<double>::infinity();
          for (const auto& [r, s] : allowed) {
            best = std::max(best, objective(pair.problem, swapped(p, r, s)) - before);
          }
          const Placement::Swap swap = placement.best_allowed_swap(barred_until, 1);
          ASSERT_EQ(std::isfinite(swap.gain), std::isfinite(best));
          if (!std::isfinite(best)) break;
          ASSERT_NEAR(swap.gain, best, tolerance);
          placement.apply(swap);
          p = swapped(p, swap.first, swap.second);
          ASSERT_NEAR(objective(pair.problem, p), before + best, tolerance);
          Placement fresh;
          fresh.reset(pair.problem, p, monitor);
          for (int i = 0; i < size; ++i) {
            const int node = p[random.below(2) == 0 ? i : pair.problem.role_mates(i)[0]];
            const float expected = fresh.field()[node][i];
            ASSERT_NEAR(placement.field()[node][i], expected, 1e-5 * (size + std::abs(expected)));
          }
        }
      }
    }
  });
}

TEST(Swaps, DescentEndsWhereNoSwapShortensTheTrueDistance) {
  on_each_instruction_set([] {
    Random random(5);
    Monitor monitor;
    Placement placement;
    for (const int size : {2, 6, 11, 18, 26}) {
      for (const Kind& kind : all_kinds()) {
        const Pair pair(kind, size, random);
        placement.reset(pair.problem, identity_permutation(size), monitor);
        placement.descend(monitor);
        const Permutation p(placement.permutation().begin(), placement.permutation().end());
        const double reached = plain_squared_distance(pair.a, pair.b, p, 0.5);
        ASSERT_TRUE(std::isfinite(reached));
        for (int trial = 0; trial < 60; ++trial) {
          const Permutation near = swapped(p, random.below(size), random.below(size));
          ASSERT_GE(plain_squared_distance(pair.a, pair.b, near, 0.5), reached * (1 - 1e-4))
              << kind.name;
        }
      }
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
