#include "match/signatures.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "match/ranges.hpp"

namespace graphmetry {
namespace {

/// Ranks from 0 to `size`, with gaps that grow by half from both ends.
std::vector<int> bin_edges(int size) {
  std::vector<int> edges;
  for (int rank = 0; 2 * rank < size; rank += std::max(1, rank / 2)) edges.push_back(rank);
  for (Index i = std::ssize(edges) - 1; i >= 0; --i) edges.push_back(size - edges[i]);
  return edges;
}

/// A counting sort into buckets of equal width. What it leaves unsorted differs too little to show.
void sort_roughly(std::span<const float> row, std::span<int> buckets, std::span<float> sorted) {
  constexpr int kBuckets = 128;
  float lowest = 0;
  float highest = 0;
  for (const float value : row) {
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
  }
  const float scale = highest > lowest ? (kBuckets - 1) / (highest - lowest) : 0;
  std::array<int, kBuckets + 1> starts{};
  for (std::size_t i = 0; i < row.size(); ++i)
    buckets[i] = static_cast<int>((row[i] - lowest) * scale);
  for (const int bucket : buckets) ++starts[bucket + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t i = 0; i < row.size(); ++i) sorted[starts[buckets[i]]++] = row[i];
}

/// Bin by row: the sums of each sorted row over the bins, scaled so that distances carry over.
std::vector<float> summarise(const kernels::Square& matrix, const std::vector<int>& edges,
                             Monitor& monitor) {
  const int size = matrix.size();
  std::vector<float> features((edges.size() - 1) * size);
  for_each_range(size, monitor, [&](kernels::Range rows) {
    std::vector<int> buckets(size);
    std::vector<float> sorted(size);
    for (int u = rows.begin; u < rows.end; ++u) {
      sort_roughly({matrix[u], matrix[u] + size}, buckets, sorted);
      for (std::size_t bin = 0; bin + 1 < edges.size(); ++bin) {
        features[bin * size + u] =
            std::reduce(sorted.begin() + edges[bin], sorted.begin() + edges[bin + 1]) /
            std::sqrt(static_cast<float>(edges[bin + 1] - edges[bin]));
      }
    }
  });
  return features;
}

}  // namespace

void signature_scores(const Problem& problem, Monitor& monitor, kernels::Square& out) {
  const int size = problem.size();
  out = problem.linear() != nullptr ? *problem.linear() : kernels::Square(size);
  const std::vector<int> edges = bin_edges(size);
  for (const kernels::View& view : problem.views()) {
    const std::vector<float> of_slots = summarise(view.target, edges, monitor);
    const std::vector<float> of_nodes = summarise(view.graph, edges, monitor);
    for_each_range(size, monitor, [&](kernels::Range rows) {
      for (int u = rows.begin; u < rows.end; ++u) {
        float* scores = out[u];
        for (std::size_t first = 0; first < of_nodes.size(); first += size) {
          const float weight = of_nodes[first + u] / 2;
          if (weight == 0) continue;
          for (int i = 0; i < size; ++i) scores[i] += weight * of_slots[first + i];
        }
      }
    });
  }
}

}  // namespace graphmetry
