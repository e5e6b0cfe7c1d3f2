#pragma once

#include "graphmetry/population/conformal_set.hpp"

namespace graphmetry {

/// The layer of a place in the flat layout, or the number of layers plus its node attribute.
[[nodiscard]] inline Index channel_at(Index place, GraphShape shape) {
  return place < shape.edge_values()
             ? place % shape.edge_dim
             : shape.edge_dim + (place - shape.edge_values()) % shape.node_dim;
}

/// Sets the spread and the floors from the training graphs' residuals, a row for each.
///
/// An entry's variance is raised by a part of the mean one in its channel. Too small a part lets
/// one rare edge widen all bounds, and too large a part wastes width on quiet entries; so the part
/// is the one that gives the smallest box when each graph in turn is left out.
void estimate_spread(const Matrix& residuals, ConformalSet& set, Monitor& monitor);

}  // namespace graphmetry
