#pragma once

#include "graphmetry/core/random.hpp"
#include "graphmetry/learn/kernel_features.hpp"

namespace graphmetry {

/// Columns from the Fourier transform of a kernel of bandwidth 1, in turns. Each has that law, but
/// together they are spread more evenly than independent ones: orthogonal (Yu and others), or
/// stratified in each coordinate.
[[nodiscard]] Matrix draw_frequencies(Kernel kernel, Index dimensions, int count, Random random,
                                      Monitor& monitor);

}  // namespace graphmetry
