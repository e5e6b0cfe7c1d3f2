#include "signal/solver/dominant_system.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/blocks.hpp"
#include "signal/graph_cache.hpp"

namespace graphmetry {
namespace {

constexpr int kExponents = 2048;

/// The biased binary exponent, which is 0 for 0.
int exponent_of(double value) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52U) % kExponents;
}

}  // namespace

Vector DominantSystem::diagonal() const {
  Vector sums = ground;
  for (int row = 0; row < size(); ++row) {
    double sum = 0;
    weights.for_row(row, [&](int /*column*/, double weight) { sum += std::abs(weight); });
    sums[row] += sum;
  }
  return sums;
}

Restriction restrict_to(const SparseMatrix& weights, std::span<const int> nodes, Monitor& monitor) {
  constexpr int kAhead = 8;
  const Index size = std::ssize(nodes);
  Buffer<int> position(weights.rows(), -1);
  for (int k = 0; k < size; ++k) position[nodes[k]] = k;
  // The rows are counted in the order of memory, which is several times faster than in theirs.
  Buffer<int> inner(size);
  Buffer<int> outer(size);
  const Index block = rows_per_block(weights.rows(), weights.entries());
  const auto count = [&](int node) {
    if (position[node] < 0) return;
    int inside = 0;
    int outside = 0;
    weights.for_row(node, [&](int other, double /*weight*/) {
      inside += position[other] >= 0 && other != node;
      outside += position[other] < 0;
    });
    inner[position[node]] = inside;
    outer[position[node]] = outside;
  };
  parallel_rows(weights.rows(), monitor, count, block);

  Restriction result{{with_row_lengths(inner), Vector(size)}, with_row_lengths(outer)};
  const auto fill = [&](int k) {
    if (k + kAhead < size) {
      __builtin_prefetch(weights.columns.data() + weights.starts[nodes[k + kAhead]]);
      __builtin_prefetch(weights.values.data() + weights.starts[nodes[k + kAhead]]);
    }
    int inside = result.system.weights.starts[k];
    int outside = result.border.starts[k];
    double ground = 0;
    weights.for_row(nodes[k], [&](int other, double weight) {
      if (other == nodes[k]) {
        ground += std::abs(weight) - weight;
      } else if (position[other] >= 0) {
        result.system.weights.columns[inside] = position[other];
        result.system.weights.values[inside++] = weight;
      } else {
        result.border.columns[outside] = other;
        result.border.values[outside++] = weight;
        ground += std::abs(weight);
      }
    });
    result.system.ground[k] = ground;
  };
  parallel_rows(size, monitor, fill, block);
  return result;
}

// Widest paths from ground, to within a factor of 2, with a bucket for each exponent.
double weak_link_ratio(const DominantSystem& system, Monitor& monitor) {
  std::vector<int> widest(system.size());
  std::vector<std::vector<int>> buckets(kExponents);
  for (int node = 0; node < system.size(); ++node) {
    widest[node] = exponent_of(system.ground[node]);
    if (widest[node] > 0) buckets[widest[node]].push_back(node);
  }
  int worst = 0;
  for (int width = kExponents - 1; width > 0; --width) {
    while (!buckets[width].empty()) {
      const int node = buckets[width].back();
      buckets[width].pop_back();
      if (widest[node] != width) continue;
      monitor.poll(system.weights.length(node));
      system.weights.for_row(node, [&](int other, double weight) {
        const int own = exponent_of(weight);
        worst = std::max(worst, own - width);
        if (const int through = std::min(width, own); through > widest[other]) {
          widest[other] = through;
          buckets[through].push_back(other);
        }
      });
    }
  }
  return std::ldexp(1, worst);
}

bool is_mesh_like(const Graph& graph, Monitor& monitor) {
  return is_mesh_like(restrict_to(graph.weights(), local_order(graph, monitor), monitor).system);
}

bool is_mesh_like(const DominantSystem& system) {
  constexpr double kSpreadPerRoot = 4;
  Index spread = 0;
  for (Index row = 0; row < system.size(); ++row) {
    system.weights.for_row(
        row, [&](int column, double /*weight*/) { spread += std::abs(column - row); });
  }
  const auto entries = static_cast<double>(system.weights.entries());
  return static_cast<double>(spread) <= kSpreadPerRoot * std::sqrt(system.size()) * entries;
}

}  // namespace graphmetry
