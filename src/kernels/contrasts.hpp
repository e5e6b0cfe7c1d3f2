#pragma once

#include <span>

#include "graphmetry/core/types.hpp"

namespace graphmetry::kernels {

/// Variables in a strip, and rearrangements in a pack.
inline constexpr Index kStripWidth = 32;
inline constexpr Index kPackSize = 6;

/// Many variables, each of norm 1 or 0 over the same rows.
struct Strips {
  const float* values;   ///< Strips by rows by `kStripWidth`.
  const float* weights;  ///< Of each variable.
  Index count;           ///< Even.
  Index rows;
};

/// Orthonormal vectors over the rows: first the `nuisance` ones and then the `tested` ones.
struct DenseContrasts {
  const float* packs;  ///< Packs by contrasts by rows by `kPackSize`.
  Index nuisance;
  Index tested;
};

/// Tested contrasts that are mixtures of sums over groups of rows, which take far less work.
struct GroupContrasts {
  const int* members;          ///< For each rearrangement, the rows of one group after another.
  std::span<const int> sizes;  ///< Of the groups.
  const float* mixture;        ///< Contrasts by groups, lower triangular.
};

/// Of one rearrangement. With n and t a variable's sums of squared inner products with the nuisance
/// and the tested contrasts: the weighted sums of both, and the largest t / (1 - n).
struct ContrastSums {
  double nuisance = 0;
  double tested = 0;
  float largest = 0;
};

/// Adds the strips' part to the sums of each rearrangement. For dense contrasts their number is a
/// multiple of `kPackSize`.
void scan_contrasts(const Strips& strips, const DenseContrasts& contrasts,
                    std::span<ContrastSums> sums);
void scan_contrasts(const Strips& strips, const GroupContrasts& contrasts,
                    std::span<ContrastSums> sums);

}  // namespace graphmetry::kernels
