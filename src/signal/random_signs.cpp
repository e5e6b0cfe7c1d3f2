#include "signal/random_signs.hpp"

#include <cmath>

#include "core/blocks.hpp"

namespace graphmetry {

Matrix random_currents(const Graph& graph, Index columns, std::uint64_t seed, Monitor& monitor) {
  Matrix currents = large_matrix(graph.n_nodes(), columns);
  const auto sum_flows = [&](int node) {
    currents.row(node).setZero();
    graph.weights().for_row(node, [&](int other, double weight) {
      if (other == node) return;
      const double root = std::sqrt(weight);
      std::uint64_t bits = flow_bits(seed, node, other);
      for (Index c = 0; c < columns; c += 8, bits >>= 8U) {
        currents.row(node).segment<8>(c).array() += root * signs_of(bits);
      }
    });
  };
  parallel_rows(graph.n_nodes(), monitor, sum_flows,
                rows_per_block(graph.n_nodes(), graph.weights().entries()));
  return currents;
}

}  // namespace graphmetry
