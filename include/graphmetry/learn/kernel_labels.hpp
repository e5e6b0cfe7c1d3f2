#pragma once

#include <span>
#include <vector>

#include "graphmetry/learn/kernel_features.hpp"

// Clusters and classes from the smoothest functions of the kernel's random walk. Both are defined
// at any point.

namespace graphmetry {

/// A point's scores are its basis times the coefficients, over its degree.
struct KernelScores {
  KernelBasis basis;
  Matrix coefficients;  ///< For the degree, and then for each class.
};

struct KernelLabels {
  KernelScores scores;
  std::vector<int> labels;  ///< The best class, or -1 where no score is positive.
};

struct KernelClusteringOptions : KernelOptions {
  KernelClusteringOptions() { kernel = Kernel::local; }

  int n_clusters = 8;
  int n_init = 10;  ///< The most starts of k-means.
};

/// k-means on the smoothest functions. Diffusing the clusters and taking the strongest, again and
/// again, then moves their borders to where the points are few (Merriman, Bence and Osher).
[[nodiscard]] KernelLabels kernel_clustering(const ConstMatrixRef& points,
                                             const KernelClusteringOptions& options = {},
                                             const Progress& progress = {});

struct KernelLabelingOptions : KernelOptions {
  KernelLabelingOptions() { kernel = Kernel::local; }

  double noise = 1e-3;  ///< The variance of the labels, over that of the functions.
};

/// Regresses the indicators of the known labels on functions whose precision is the square of the
/// Laplacian. A label of -1 is unknown, and the known ones are kept.
[[nodiscard]] KernelLabels kernel_labeling(const ConstMatrixRef& points,
                                           std::span<const int> labels,
                                           const KernelLabelingOptions& options = {},
                                           const Progress& progress = {});

[[nodiscard]] std::vector<int> labels_at(const KernelScores& scores, const ConstMatrixRef& points,
                                         const Progress& progress = {});

/// The positive scores as shares of their sum; NaN where there is none.
[[nodiscard]] Matrix shares_at(const KernelScores& scores, const ConstMatrixRef& points,
                               const Progress& progress = {});

}  // namespace graphmetry
