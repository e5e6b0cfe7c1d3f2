#pragma once

#include <span>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/population/frechet_mean.hpp"

namespace graphmetry {

/// What each graph is aligned to.
enum class AlignTo {
  first,  ///< Its nearest point on the first component. More components then leave the rest alone.
  all,    ///< Its nearest point in the span of all, which leaves the least residual.
};

struct GeodesicPcaOptions : FitOptions {
  int n_components = 2;  ///< Positive, and at most the number of graphs and of their free entries.
  AlignTo align_to = AlignTo::first;
};

/// `loss` and `distances` refer to the span of all components, and `loss_history` to `align_to`.
struct GeodesicPcaResult : FitSummary {
  GraphArray mean;                         ///< Of the graphs as they are aligned here.
  std::vector<GraphArray> components;      ///< Orthonormal in the inner product of the distance.
  Matrix scores;                           ///< Graphs by components.
  std::vector<double> explained_variance;  ///< The weighted mean of each one's squared scores.
  /// As a part of the variance of the graphs so aligned; NaN if that is 0.
  std::vector<double> explained_variance_ratio;
  std::vector<double> residuals;  ///< The mean squared distance to the first 1, 2, ... components.
  double variance = 0;            ///< What `frechet_mean` gives for the same options.
};

/// Generalised geodesic principal components (Calissano, Feragen and Vantini): the ordinary ones of
/// the graphs under the alignment that brings them closest to the components. The search starts
/// from the mean's alignment. Memory is about twice that of the population.
/// @throws std::invalid_argument as `frechet_mean` does.
[[nodiscard]] GeodesicPcaResult geodesic_pca(const AnyPopulation& graphs,
                                             const GeodesicPcaOptions& options = {},
                                             std::span<const double> sample_weight = {},
                                             const Progress& progress = {});

struct Projection {
  Matrix scores;                  ///< Graphs by components.
  std::vector<double> distances;  ///< From each graph so aligned to the span of the components.
};

/// The scores of any graphs, aligned as in the fit: projection and matching alternate, from starts
/// across the range of the scores. A graph that lies in the span of the components is found there.
/// @param terms The mean, followed by the components.
[[nodiscard]] Projection project(std::span<const GraphView> terms,
                                 std::span<const double> explained_variance,
                                 const Population& graphs, const GeodesicPcaOptions& options = {},
                                 const Progress& progress = {});

[[nodiscard]] Projection project(const GeodesicPcaResult& model, const Population& graphs,
                                 const GeodesicPcaOptions& options = {},
                                 const Progress& progress = {});

}  // namespace graphmetry
