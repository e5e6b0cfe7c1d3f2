#include "population/presence_layer.hpp"

#include "population/entries.hpp"

namespace graphmetry {

GraphArray PresenceLayer::of_graph(const GraphView& graph, bool marked) const {
  GraphArray centred = copy_of(graph);
  const GraphShape shape = graph.shape;
  for (Index place = 0; place < shape.values(); ++place)
    centred.values[place] -= centres[kind_at(place, shape)];
  if (!marked) return centred;
  GraphArray result(with_layer(shape));
  for (Index cell = 0; cell < Index{shape.nodes} * shape.nodes; ++cell) {
    *std::copy_n(&centred.values[cell * shape.edge_dim], shape.edge_dim,
                 &result.values[cell * (shape.edge_dim + 1)]) = mark;
  }
  std::copy_n(centred.view().node_attributes, shape.node_values(),
              result.values.end() - shape.node_values());
  result.roles = std::move(centred.roles);
  result.node_names = std::move(centred.node_names);
  return result;
}

void PresenceLayer::write_target(const GraphView& given, const Vector& presence,
                                 double* row) const {
  const GraphShape shape = given.shape;
  for (int i = 0; i < shape.nodes; ++i) {
    for (int j = 0; j < shape.nodes; ++j) {
      double price = Vector::Map(given.edge(i, j), shape.edge_dim).squaredNorm();
      if (i == j)
        price += node_weight * Vector::Map(given.node(i), shape.node_dim).squaredNorm() -
                 2 * cost * presence[i];
      row = std::copy_n(given.edge(i, j), shape.edge_dim, row);
      *row++ = -price / (2 * mark);
    }
  }
  std::copy_n(given.node_attributes, shape.node_values(), row);
}

double PresenceLayer::squared_distance(const GraphView& given, const Vector& presence,
                                       const GraphView& graph) const {
  const GraphShape shape = given.shape;
  const auto apart = [](const double* a, const double* b, int count) {
    return (Vector::Map(a, count) - Vector::Map(b, count)).squaredNorm();
  };
  double sum = 0;
  for (int i = 0; i < shape.nodes; ++i) {
    const double there = graph.edge(i, i)[shape.edge_dim] != 0 ? 1 : 0;
    sum += cost * (there - presence[i]) * (there - presence[i]) +
           there * node_weight * apart(given.node(i), graph.node(i), shape.node_dim);
    for (int j = 0; j < shape.nodes; ++j) {
      if (graph.edge(i, j)[shape.edge_dim] != 0)
        sum += apart(given.edge(i, j), graph.edge(i, j), shape.edge_dim);
    }
  }
  return sum;
}

}  // namespace graphmetry
