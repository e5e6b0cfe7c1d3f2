#include <utility>

#include "common.hpp"
#include "graphmetry/core/error.hpp"

namespace graphmetry::bindings {

Graphs::Graphs(std::vector<Input<4>> edges, std::vector<Input<3>> node_attributes,
               std::vector<std::vector<int>> roles,
               std::vector<std::vector<std::string>> node_names, std::vector<std::string> names)
    : edges_(std::move(edges)),
      node_attributes_(std::move(node_attributes)),
      roles_(std::move(roles)),
      node_names_(std::move(node_names)),
      names_(std::move(names)) {
  for (std::size_t s = 0; s < edges_.size(); ++s) {
    const Input<4>& stack = edges_[s];
    require(stack.shape(1) == stack.shape(2), "graphs must be square");
    GraphView view{{static_cast<int>(stack.shape(1)), static_cast<int>(stack.shape(3))},
                   stack.data()};
    if (!node_attributes_.empty()) {
      const Input<3>& attributes = node_attributes_.at(s);
      require(attributes.shape(0) == stack.shape(0) && attributes.shape(1) == stack.shape(1),
              "there must be one row of attributes for each node");
      view.shape.node_dim = static_cast<int>(attributes.shape(2));
      view.node_attributes = attributes.data();
    }
    for (std::size_t g = 0; g < stack.shape(0); ++g) {
      if (!roles_.empty()) view.roles = roles_.at(views_.size());
      if (!node_names_.empty()) view.node_names = node_names_.at(views_.size());
      views_.push_back(view);
      view.edges += view.shape.edge_values();
      view.node_attributes += view.shape.node_values();
    }
  }
}

void bind_graphs(nb::module_& module) {
  module.attr("MAX_NODES") = kMaxNodes;

  nb::class_<Graphs>(module, "Graphs")
      .def(nb::init<std::vector<Input<4>>, std::vector<Input<3>>, std::vector<std::vector<int>>,
                    std::vector<std::vector<std::string>>, std::vector<std::string>>())
      .def("permuted",
           [](const Graphs& graphs, std::size_t graph, const Permutation& p) {
             for (const int node : p) require(node >= 0, "a permutation has no negative entry");
             return permuted(graphs.views().at(graph), p);
           })
      .def(
          "permuted_edges",
          [](const Graphs& graphs, std::vector<Permutation> orders, int size, Index layers) {
            const auto count = std::ssize(orders);
            return to_numpy(without_gil([&] {
                              Matrix laid = large_matrix(count, layers * size * size);
                              for (Index g = 0; g < count; ++g) {
                                GraphView graph = graphs.views().at(g);
                                require(graph.shape.edge_dim == layers,
                                        "the graphs differ in their layers");
                                graph.shape.node_dim = 0;
                                orders[g].resize(size, graph.shape.nodes);
                                permute_into(graph, orders[g], laid.row(g).data());
                              }
                              return laid;
                            }),
                            {count, size, size, layers});
          },
          "All graphs' edges under their permutations, padded to one size.");

  // These arrays share the graph's memory and keep it alive.
  const auto share = [](double* data, std::initializer_list<Index> shape) {
    const std::vector<std::size_t> sizes(shape.begin(), shape.end());
    return Output<double>(data, sizes.size(), sizes.data(), nb::handle());
  };
  nb::class_<GraphArray>(module, "GraphArray")
      .def_prop_ro("edges",
                   [share](GraphArray& graph) {
                     const GraphShape& shape = graph.shape;
                     return share(graph.values.data(), {shape.nodes, shape.nodes, shape.edge_dim});
                   })
      .def_prop_ro("node_attributes",
                   [share](GraphArray& graph) {
                     const GraphShape& shape = graph.shape;
                     return share(graph.values.data() + shape.edge_values(),
                                  {shape.nodes, shape.node_dim});
                   })
      .def_ro("roles", &GraphArray::roles)
      .def_ro("node_names", &GraphArray::node_names);
}

}  // namespace graphmetry::bindings
