#pragma once

#include <array>
#include <cstdint>

#include "graphmetry/core/random.hpp"
#include "graphmetry/signal/graph.hpp"

namespace graphmetry {

using Signs = Eigen::Array<double, 1, 8>;

/// Eight values of 1 or -1, from the lowest byte of `bits`.
[[nodiscard]] inline const Signs& signs_of(std::uint64_t bits) {
  static const auto table = [] {
    std::array<Signs, 256> signs;
    for (unsigned byte = 0; byte < signs.size(); ++byte) {
      for (unsigned bit = 0; bit < 8; ++bit) signs[byte][bit] = (byte >> bit & 1U) != 0 ? 1 : -1;
    }
    return signs;
  }();
  return table[bits & 0xffU];
}

/// The same random bits from either end of an edge, but inverted, as a flow is.
[[nodiscard]] inline std::uint64_t flow_bits(std::uint64_t seed, int from, int to) {
  const auto low = static_cast<std::uint64_t>(std::min(from, to));
  const std::uint64_t bits =
      scramble(seed + scramble(low << 32U | static_cast<std::uint64_t>(std::max(from, to))));
  return from < to ? bits : ~bits;
}

/// Signals of 1 and -1, whose columns depend only on their number and the seed.
template <class T>
[[nodiscard]] MatrixOf<T> random_signs(Index rows, Index first_column, Index columns,
                                       std::uint64_t seed, Monitor& monitor);

/// Right-hand sides whose covariance is the combinatorial Laplacian: each edge drives a current of
/// the root of its weight, in a random direction. `columns` is a multiple of 8, up to 64.
[[nodiscard]] Matrix random_currents(const Graph& graph, Index columns, std::uint64_t seed,
                                     Monitor& monitor);

}  // namespace graphmetry
