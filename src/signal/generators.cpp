#include "graphmetry/signal/generators.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"

namespace graphmetry::simulate {
namespace {

/// Building a graph takes about 100 bytes an edge for a moment.
constexpr double kMostEdges = 500'000'000;

void check_size(double nodes, double edges) {
  require(nodes >= 1, "a graph needs at least one node; got ", nodes);
  require(std::max(nodes, edges) <= kMostEdges, "the graph would have ", nodes, " nodes and about ",
          edges, " edges; the limit for each is ", kMostEdges);
}

void check_probability(double p) {
  require(p >= 0 && p <= 1, "a probability must lie from 0 to 1; got ", p);
}

Graph assemble(int n_nodes, const SparseEntries& edges, const GeneratorOptions& options) {
  return Graph::from_edges(n_nodes, edges.view(), {}, {options.laplacian});
}

DrawnGraph lattice(int rows, int columns, bool wrapped, const GeneratorOptions& options) {
  check_size(std::min(rows, columns), 0);
  check_size(1.0 * rows * columns, 2.0 * rows * columns);
  SparseEntries edges;
  Matrix coordinates(Index{rows} * columns, 2);
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int node = row * columns + column;
      coordinates.row(node) << column, row;
      if (column + 1 < columns) edges.add(node, node + 1);
      if (row + 1 < rows) edges.add(node, node + columns);
      // Along a side of 1 or 2, wrapping would add a loop or repeat an edge.
      if (wrapped && column == 0 && columns > 2) edges.add(node, node + columns - 1);
      if (wrapped && row == 0 && rows > 2) edges.add(node, node + (rows - 1) * columns);
    }
  }
  return {assemble(rows * columns, edges, options), std::move(coordinates)};
}

/// Draws the edges between runs of nodes, jumping from each to the next (Batagelj and Brandes).
class BlockSampler {
 public:
  BlockSampler(std::span<const int> sizes, const GeneratorOptions& options,
               const Progress& progress)
      : options_(options), random_(options.random_state), monitor_(progress) {
    double total = 0;
    for (const int size : sizes) {
      require(size >= 0, "a block cannot have ", size, " nodes");
      total += size;
    }
    check_size(total, 0);
    for (const int size : sizes) starts_.push_back(starts_.back() + size);
  }

  /// Asks for the pairs from a block to the blocks `first` to `last - 1`, which are itself or
  /// later.
  void plan(Index block, Index first, Index last, double p) {
    check_probability(p);
    const double size = starts_[block + 1] - starts_[block];
    expected_ += p * size * (block == first ? (size - 1) / 2 : starts_[last] - starts_[first]);
    if (p > 0)
      runs_.push_back({starts_[block], starts_[block + 1], starts_[first], starts_[last], p});
  }

  BlockModel draw() {
    const int n = starts_.back();
    check_size(n, expected_);
    Permutation nodes = identity_permutation(n);
    if (starts_.size() > 2) random_.shuffle(nodes);
    SparseEntries edges;
    for (const Run& run : runs_) {
      const Index width = run.column_end - run.column;
      const Index cells = (run.row_end - run.row) * width;
      const double rate = -std::log1p(-run.p);
      for (Index cell = 0;; ++cell) {
        const double skipped = random_.exponential() / rate;
        if (skipped >= static_cast<double>(cells - cell)) break;
        cell += static_cast<Index>(skipped);
        const Index row = run.row + cell / width;
        const Index column = run.column + cell % width;
        if (row < column) edges.add(nodes[row], nodes[column]);
        monitor_.poll(32);
      }
    }
    std::vector<int> labels(n);
    for (int block = 0; block + 1 < std::ssize(starts_); ++block) {
      for (int k = starts_[block]; k < starts_[block + 1]; ++k) labels[nodes[k]] = block;
    }
    return {assemble(n, edges, options_), std::move(labels)};
  }

 private:
  struct Run {
    int row, row_end, column, column_end;
    double p;
  };

  GeneratorOptions options_;
  Random random_;
  Monitor monitor_;
  std::vector<int> starts_{0};
  std::vector<Run> runs_;
  double expected_ = 0;
};

}  // namespace

DrawnGraph path(int n_nodes, const GeneratorOptions& options) {
  return lattice(1, n_nodes, false, options);
}

DrawnGraph ring(int n_nodes, const GeneratorOptions& options) {
  DrawnGraph drawn = lattice(1, n_nodes, true, options);
  for (int node = 0; node < n_nodes; ++node) {
    const double angle = 2 * std::numbers::pi * node / n_nodes;
    drawn.coordinates.row(node) << std::cos(angle), std::sin(angle);
  }
  return drawn;
}

DrawnGraph grid(int rows, int columns, const GeneratorOptions& options) {
  return lattice(rows, columns, false, options);
}

DrawnGraph torus(int rows, int columns, const GeneratorOptions& options) {
  return lattice(rows, columns, true, options);
}

DrawnGraph sensor(int n_nodes, int k, const GeneratorOptions& options, const Progress& progress) {
  check_size(n_nodes, 1.0 * n_nodes * k);
  // Another stream than the seed's first, which a caller may use for the signal.
  Random random = Random(options.random_state).stream(n_nodes);
  Matrix points(n_nodes, 2);
  std::generate_n(points.data(), points.size(), [&] { return random.uniform(); });
  Graph graph = knn_graph(points, k, {}, {options.laplacian}, progress);
  return {std::move(graph), std::move(points)};
}

Graph erdos_renyi(int n_nodes, double p, const GeneratorOptions& options,
                  const Progress& progress) {
  check_size(n_nodes, 0);
  return block_model({&n_nodes, 1}, p, 0, options, progress).graph;
}

Graph barabasi_albert(int n_nodes, int m, const GeneratorOptions& options,
                      const Progress& progress) {
  check_size(n_nodes, 1.0 * n_nodes * m);
  require(m >= 1 && m < n_nodes, "m must be at least 1 and below the ", n_nodes, " nodes; got ", m);
  Monitor monitor(progress);
  Random random(options.random_state);
  SparseEntries edges;
  for (int leaf = 1; leaf <= m; ++leaf) edges.add(leaf, 0);
  std::vector<int> chosen_by(n_nodes);
  for (int node = m + 1; node < n_nodes; ++node) {
    // A random end of a random edge is a node drawn by its degree.
    const std::uint64_t ends = 2 * edges.rows.size();
    for (int added = 0; added < m;) {
      const std::uint64_t end = random.next() % ends;
      const int other = (end % 2 == 0 ? edges.rows : edges.columns)[end / 2];
      if (std::exchange(chosen_by[other], node) == node) continue;
      edges.add(node, other);
      ++added;
    }
    monitor.poll(Index{m} * 32);
  }
  return assemble(n_nodes, edges, options);
}

BlockModel block_model(std::span<const int> sizes, double p_in, double p_out,
                       const GeneratorOptions& options, const Progress& progress) {
  BlockSampler sampler(sizes, options, progress);
  for (Index block = 0; block < std::ssize(sizes); ++block) {
    sampler.plan(block, block, block + 1, p_in);
    sampler.plan(block, block + 1, std::ssize(sizes), p_out);
  }
  return sampler.draw();
}

BlockModel block_model(std::span<const int> sizes, const ConstMatrixRef& probabilities,
                       const GeneratorOptions& options, const Progress& progress) {
  const Index blocks = std::ssize(sizes);
  require(probabilities.rows() == blocks && probabilities.cols() == blocks, "there are ", blocks,
          " blocks, but the probabilities are ", probabilities.rows(), " x ", probabilities.cols());
  BlockSampler sampler(sizes, options, progress);
  for (Index a = 0; a < blocks; ++a) {
    for (Index b = a; b < blocks; ++b) {
      sampler.plan(a, b, b + 1, probabilities(a, b));
      require(probabilities(a, b) == probabilities(b, a), "the probabilities of blocks ", a,
              " and ", b, " differ between the two directions");
    }
  }
  return sampler.draw();
}

}  // namespace graphmetry::simulate
