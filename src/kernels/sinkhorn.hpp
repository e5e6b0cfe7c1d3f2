#pragma once

#include "kernels/square.hpp"

/// Steps of scaling exp(scores) to a doubly stochastic matrix, each for some of its rows. Vectors
/// over the columns are aligned and as long as a padded row.
namespace graphmetry::kernels {

/// `out[u][i] = exp(beta * scores[u][i] + potentials[i])`, divided by the largest of its row.
/// Negligible entries become 0. The padding of `potentials` must be minus infinity.
void exponentiate_rows(const Square& scores, float beta, const float* potentials, Range rows,
                       Square& out);

/// Adds to `column_sums` the rows, each divided by its inner product with `column_scales`.
void add_normalised_rows(const Square& matrix, const float* column_scales, Range rows,
                         float* column_sums);

/// Multiplies the columns by their scales, and each row so that it sums to 1.
void scale_rows(const float* column_scales, Range rows, Square& matrix);

}  // namespace graphmetry::kernels
