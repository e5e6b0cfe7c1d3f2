#pragma once

#include <cstdint>
#include <span>

#include "graphmetry/signal/neighbors.hpp"

// Each takes time in proportion to its nodes and edges. Weights are 1, except in a sensor network.

namespace graphmetry::simulate {

struct GeneratorOptions {
  Laplacian laplacian = Laplacian::combinatorial;
  std::uint64_t random_state = 0;
};

struct DrawnGraph {
  Graph graph;
  Matrix coordinates;  ///< In the plane.
};

[[nodiscard]] DrawnGraph path(int n_nodes, const GeneratorOptions& options = {});
[[nodiscard]] DrawnGraph ring(int n_nodes, const GeneratorOptions& options = {});

/// Node `row * columns + column` is joined to the next in its row and in its column.
[[nodiscard]] DrawnGraph grid(int rows, int columns, const GeneratorOptions& options = {});
[[nodiscard]] DrawnGraph torus(int rows, int columns, const GeneratorOptions& options = {});

/// The `knn_graph` of uniform points in the unit square.
[[nodiscard]] DrawnGraph sensor(int n_nodes, int k = kNeighbors,
                                const GeneratorOptions& options = {},
                                const Progress& progress = {});

/// Each pair is joined with probability `p`.
[[nodiscard]] Graph erdos_renyi(int n_nodes, double p, const GeneratorOptions& options = {},
                                const Progress& progress = {});

/// From a star on m + 1 nodes, each new node is joined to `m` earlier ones, drawn by their degrees.
[[nodiscard]] Graph barabasi_albert(int n_nodes, int m, const GeneratorOptions& options = {},
                                    const Progress& progress = {});

struct BlockModel {
  Graph graph;
  std::vector<int> labels;  ///< The block of each node. The nodes are in a random order.
};

[[nodiscard]] BlockModel block_model(std::span<const int> sizes, double p_in, double p_out,
                                     const GeneratorOptions& options = {},
                                     const Progress& progress = {});

/// With a symmetric matrix of the probabilities between blocks.
[[nodiscard]] BlockModel block_model(std::span<const int> sizes,
                                     const ConstMatrixRef& probabilities,
                                     const GeneratorOptions& options = {},
                                     const Progress& progress = {});

}  // namespace graphmetry::simulate
