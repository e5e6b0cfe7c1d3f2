#include "signal/solver/sampled_elimination.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace graphmetry {
namespace {

/// Parallel edges to one node.
struct Link {
  int node;
  int copies;
  double weight;
};

class SampledElimination {
 public:
  SampledElimination(const DominantSystem& system, int copies, Random random, Monitor& monitor)
      : copies_(copies),
        random_(random),
        monitor_(monitor),
        ground_(system.ground),
        links_(system.size()),
        degrees_(system.size()),
        gone_(system.size()),
        place_(system.size(), -1) {
    for (int node = 0; node < system.size(); ++node) {
      degrees_[node] = system.weights.length(node);
      links_[node].reserve(degrees_[node] + degrees_[node] / 2 + 2);
      system.weights.for_row(
          node, [&](int other, double weight) { links_[node].push_back({other, copies, weight}); });
      monitor.poll(degrees_[node]);
    }
  }

  /// Eliminates the nodes in sweeps, each of which takes those of low degree. That keeps the fill
  /// nearly as low as a priority queue does, and walks through memory in order.
  /// `record(node, pivot, its links)` is called for each.
  template <class Record>
  void eliminate(std::vector<int> nodes, const Record& record) {
    while (!nodes.empty()) {
      const int most = low_degree(nodes);
      std::erase_if(nodes, [&](int node) {
        if (degrees_[node] > most) return false;
        collect(node);
        double pivot = ground_[node];
        for (const Link& link : star_) pivot += std::abs(link.weight);
        record(node, pivot, star_);
        remove(node, pivot);
        return true;
      });
    }
  }

  /// The live links of a node, with the parallel ones joined.
  std::span<const Link> collect(int node) {
    star_.clear();
    monitor_.poll(std::ssize(links_[node]) * 16);
    for (const Link& link : links_[node]) {
      if (gone_[link.node] != 0) continue;
      --degrees_[link.node];
      int& place = place_[link.node];
      if (place < 0) {
        place = static_cast<int>(star_.size());
        star_.push_back(link);
        continue;
      }
      Link& joined = star_[place];
      if ((joined.weight < 0) != (link.weight < 0)) {
        // What cancels between opposite signs stays on both diagonals.
        const double cancelled = 2 * std::min(std::abs(joined.weight), std::abs(link.weight));
        ground_[node] += cancelled;
        ground_[link.node] += cancelled;
      }
      joined.weight += link.weight;
      joined.copies = std::min(joined.copies + link.copies, copies_);
    }
    for (const Link& link : star_) place_[link.node] = -1;
    std::erase_if(star_, [](const Link& link) { return link.weight == 0; });
    return star_;
  }

 private:
  /// About the lower quartile of the nodes' degrees.
  int low_degree(const std::vector<int>& nodes) const {
    constexpr std::size_t kSample = 1024;
    std::vector<int> degrees;
    const std::size_t stride = nodes.size() / kSample + 1;
    for (std::size_t k = 0; k < nodes.size(); k += stride) degrees.push_back(degrees_[nodes[k]]);
    const auto quartile = degrees.begin() + std::ssize(degrees) / 4;
    std::ranges::nth_element(degrees, quartile);
    return *quartile;
  }

  /// Each neighbour, from the lightest on, is joined to heavier ones drawn by weight.
  void remove(int node, double pivot) {
    gone_[node] = 1;
    links_[node] = std::vector<Link>();
    std::ranges::sort(star_, [](const Link& a, const Link& b) {
      return std::abs(a.weight) < std::abs(b.weight);
    });
    const int count = static_cast<int>(star_.size());
    beyond_.resize(count);
    double sum = 0;
    for (int i = count - 1; i >= 0; --i) {
      beyond_[i] = sum;
      sum += std::abs(star_[i].weight);
    }
    for (int i = 0; i < count; ++i) {
      const Link& from = star_[i];
      const double share = from.weight / pivot;
      ground_[from.node] += std::abs(share) * ground_[node];
      const int others = count - 1 - i;
      if (others <= from.copies) {
        for (int j = i + 1; j < count; ++j) {
          join(from.node, star_[j].node, from.copies / others, share * star_[j].weight);
        }
        continue;
      }
      // Evenly spaced draws vary less than independent ones.
      const double spacing = beyond_[i] / from.copies;
      const double offset = random_.uniform();
      int j = i + 1;
      for (int draw = 0; draw < from.copies; ++draw) {
        j = first_below((from.copies - draw - offset) * spacing, j);
        join(from.node, star_[j].node, 1, share * std::copysign(spacing, star_[j].weight));
      }
    }
  }

  /// The first link from `first` on that has at most `weight` beyond it; without branches, which
  /// would be guessed wrong half of the time.
  [[nodiscard]] int first_below(double weight, int first) const {
    for (int length = static_cast<int>(beyond_.size()) - first; length > 1;) {
      const int half = length / 2;
      first += beyond_[first + half - 1] > weight ? half : 0;
      length -= half;
    }
    return first;
  }

  void join(int a, int b, int copies, double weight) {
    append(a, {b, copies, weight});
    append(b, {a, copies, weight});
  }

  void append(int node, const Link& link) {
    std::vector<Link>& links = links_[node];
    if (links.size() == links.capacity()) {
      if (4 * static_cast<Index>(degrees_[node]) < 3 * std::ssize(links)) {
        std::erase_if(links, [&](const Link& old) { return gone_[old.node] != 0; });
      }
    }
    links.push_back(link);
    ++degrees_[node];
  }

  int copies_;
  Random random_;
  Monitor& monitor_;
  Vector ground_;
  std::vector<std::vector<Link>> links_;  // With some to nodes that are gone.
  std::vector<int> degrees_;              // Live links, parallel ones counted singly.
  std::vector<std::uint8_t> gone_;
  std::vector<int> place_;
  std::vector<Link> star_;
  std::vector<double> beyond_;
};

}  // namespace

kernels::Factor sampled_factor(const DominantSystem& system, Monitor& monitor) {
  kernels::Factor factor;
  factor.multipliers.columns.reserve(system.weights.entries());
  factor.multipliers.values.reserve(system.weights.entries());
  const Vector diagonal = system.diagonal();
  SampledElimination elimination(system, 1, Random(0), monitor);
  elimination.eliminate(identity_permutation(system.size()),
                        [&](int node, double pivot, std::span<const Link> links) {
                          for (const Link& link : links) {
                            factor.multipliers.push(link.node, link.weight / pivot);
                          }
                          factor.multipliers.end_row();
                          factor.nodes.push_back(node);
                          // Sampling can remove the conflict of signs that kept a pivot above 0.
                          factor.inverse_pivots.push_back(1 / (pivot > 0 ? pivot : diagonal[node]));
                        });
  return factor;
}

SparseEntries sampled_schur_complement(const DominantSystem& system, const std::vector<bool>& kept,
                                       int copies, Random random, Monitor& monitor) {
  std::vector<int> removed = identity_permutation(system.size());
  std::erase_if(removed, [&](int node) { return kept[node]; });
  SampledElimination elimination(system, copies, random, monitor);
  elimination.eliminate(std::move(removed), [](int, double, std::span<const Link>) {});
  SparseEntries edges;
  for (int node = 0; node < system.size(); ++node) {
    if (!kept[node]) continue;
    for (const Link& link : elimination.collect(node)) {
      if (link.node > node) edges.add(node, link.node, link.weight);
    }
  }
  return edges;
}

}  // namespace graphmetry
