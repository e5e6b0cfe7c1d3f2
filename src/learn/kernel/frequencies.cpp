#include "learn/kernel/frequencies.hpp"

#include <algorithm>
#include <numbers>

#include "core/orthonormalize.hpp"

namespace graphmetry {
namespace {

using std::numbers::pi;

/// Lengths of normal vectors, one from each of `count` equally likely ranges.
Vector stratified_lengths(Index dimensions, int count, Random& random) {
  // In many dimensions they hardly vary.
  const int spare = dimensions <= 32 ? 16 : 1;
  std::vector<double> squares(Index{count} * spare);
  for (double& square : squares) {
    for (Index c = 0; c < dimensions; ++c) square += std::pow(random.normal(), 2);
  }
  std::ranges::sort(squares);
  Vector lengths(count);
  for (Index k = 0; k < count; ++k)
    lengths[k] = std::sqrt(squares[k * spare + random.below(spare)]);
  return lengths;
}

}  // namespace

Matrix draw_frequencies(Kernel kernel, Index dimensions, int count, Random random,
                        Monitor& monitor) {
  Matrix frequencies(dimensions, count);
  if (kernel == Kernel::laplacian) {
    Permutation strata = identity_permutation(count);
    for (Index c = 0; c < dimensions; ++c) {
      random.shuffle(strata);
      for (Index k = 0; k < count; ++k)
        frequencies(c, k) = std::tan(pi * ((strata[k] + random.uniform()) / count - 0.5));
    }
    return frequencies / (2 * pi);
  }
  for (Index done = 0; done < count;) {
    Matrix block = Matrix::NullaryExpr(dimensions, std::min(dimensions, count - done),
                                       [&] { return random.normal(); });
    const Index kept = orthonormalize(Matrix(dimensions, 0), block, monitor);
    frequencies.middleCols(done, kept) = block.leftCols(kept);
    done += kept;
  }
  return frequencies * stratified_lengths(dimensions, count, random).asDiagonal() / (2 * pi);
}

}  // namespace graphmetry
