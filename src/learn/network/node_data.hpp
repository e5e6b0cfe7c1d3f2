#pragma once

#include "graphmetry/learn/features.hpp"
#include "learn/network/batch.hpp"

namespace graphmetry {

/// The edges of one graph, or of several one after another.
struct Edges {
  const SparseMatrix& weights;
  const Matrix& attributes;  ///< A row for each entry, or no columns if the weight is all.
  bool directed;
};

[[nodiscard]] InputScaling fit_scaling(const Edges& edges, const Features& features,
                                       const NetworkOptions& options, Monitor& monitor);

/// @throws std::invalid_argument if the data are not of the kind that the network was made for.
[[nodiscard]] NodeData node_data(const Edges& edges, const Features& features,
                                 const Network& network, Monitor& monitor);

}  // namespace graphmetry
