#include "signal/random_signs.hpp"

#include <cmath>

#include "core/blocks.hpp"

namespace graphmetry {

template <class T>
MatrixOf<T> random_signs(Index rows, Index first_column, Index columns, std::uint64_t seed,
                         Monitor& monitor) {
  MatrixOf<T> signs = large_matrix<T>(rows, columns);
  parallel_rows(rows, monitor, [&](Index row) {
    std::uint64_t bits = 0;
    for (Index c = 0; c < columns; ++c) {
      const auto column = static_cast<std::uint64_t>(first_column + c);
      if (c == 0 || column % 64 == 0) bits = hash_of(seed, row, column / 64);
      signs(row, c) = static_cast<T>(2 * static_cast<int>(bits >> column % 64 & 1U) - 1);
    }
  });
  return signs;
}

template Matrix random_signs<double>(Index, Index, Index, std::uint64_t, Monitor&);
template FloatMatrix random_signs<float>(Index, Index, Index, std::uint64_t, Monitor&);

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
