#include "graphmetry/learn/graph_network.hpp"
#include "graphmetry/learn/learned_features.hpp"
#include "graphmetry/learn/node_network.hpp"
#include "learn.hpp"

namespace graphmetry::bindings {
namespace {

void bind_options(nb::module_& module) {
  auto options = nb::class_<NetworkOptions>(module, "NetworkOptions")
                     .def(nb::init<>())
                     .def_rw("hidden", &NetworkOptions::hidden)
                     .def_rw("order", &NetworkOptions::order)
                     .def_rw("dropout", &NetworkOptions::dropout)
                     .def_rw("learning_rate", &NetworkOptions::learning_rate)
                     .def_rw("anneal", &NetworkOptions::anneal)
                     .def_rw("weight_decay", &NetworkOptions::weight_decay)
                     .def_rw("max_epochs", &NetworkOptions::max_epochs)
                     .def_rw("batch_size", &NetworkOptions::batch_size)
                     .def_rw("validation_fraction", &NetworkOptions::validation_fraction)
                     .def_rw("patience", &NetworkOptions::patience)
                     .def_rw("scale_features", &NetworkOptions::scale_features)
                     .def_rw("random_state", &NetworkOptions::random_state);
  Choices<Layer>{"layer", {"dense", "cheb", "gcn", "mpnn"}}.bind(options, &NetworkOptions::layer);
  const std::vector<std::string_view> poolings{"sum", "mean", "max"};
  Choices<Pooling>{"aggregation", poolings}.bind(options, &NetworkOptions::aggregation);
  Choices<Pooling>{"readout", poolings}.bind(options, &NetworkOptions::readout);
  activations().bind(options, &NetworkOptions::activation);
}

void bind_network(nb::module_& module) {
  const Choices<Level> levels{"level", {"nodes", "graphs"}};
  const Choices<Task> tasks{"task", {"classification", "regression", "separation"}};
  module.def("default_network_options", [=](std::string_view level, std::string_view task) {
    return default_network_options(levels.value(level), tasks.value(task));
  });
  auto scaling = nb::class_<InputScaling>(module, "InputScaling")
                     .def_rw("sparse", &InputScaling::sparse)
                     .def_rw("by_rows", &InputScaling::by_rows)
                     .def_rw("from_degrees", &InputScaling::from_degrees)
                     .def_rw("directed", &InputScaling::directed)
                     .def_rw("neighbors", &InputScaling::neighbors)
                     .def_rw("nodes", &InputScaling::nodes);
  def_copy(scaling, "centres", &InputScaling::centres);
  def_copy(scaling, "scales", &InputScaling::scales);
  def_copy(scaling, "edge_scales", &InputScaling::edge_scales);
  auto network = nb::class_<Network>(module, "Network")
                     .def(nb::init<>())
                     .def_ro("options", &Network::options)
                     .def_ro("scaling", &Network::scaling)
                     .def_rw("outputs", &Network::outputs);
  levels.bind(network, &Network::level);
  tasks.bind(network, &Network::task);
  def_copy(network, "target_centres", &Network::target_centres);
  def_copy(network, "target_scales", &Network::target_scales);
  def_copy(network, "weights", &Network::weights);
  nb::class_<TrainedNetwork>(module, "TrainedNetwork")
      .def_ro("network", &TrainedNetwork::network)
      .def_prop_ro("loss_history", as_array(&TrainedNetwork::loss_history), kOwned)
      .def_prop_ro("validation_history", as_array(&TrainedNetwork::validation_history), kOwned)
      .def_ro("best_epoch", &TrainedNetwork::best_epoch);
}

void bind_data(nb::module_& module) {
  nb::class_<Features>(module, "Features")
      .def(nb::init<>())
      .def_static(
          "from_dense", [](const Input<2>& values) { return Features(as_matrix(values)); },
          nb::arg("values").noconvert(), nb::keep_alive<0, 1>())
      .def_static(
          "from_rows",
          [](const Input<1>& values, const Nodes& columns, const Nodes& starts, int width) {
            return Features({copy_of(starts), copy_of(columns), copy_of(values)}, width);
          },
          WithoutGil());
  nb::class_<Targets>(module, "Targets")
      .def_static("of_labels",
                  [](const Nodes& labels, std::vector<int> validation) {
                    return Targets{
                        {labels.data(), labels.data() + labels.size()}, {}, std::move(validation)};
                  })
      .def_static("of_values", [](const Input<2>& values, std::vector<int> validation) {
        return Targets{{}, as_matrix(values), std::move(validation)};
      });
}

}  // namespace

void bind_learn_networks(nb::module_& module) {
  bind_options(module);
  bind_network(module);
  bind_data(module);
  module.def(
      "train_node_network",
      [](const Graph& graph, const Features& features, const Input<2>& edge_features,
         const Targets& targets, const NetworkOptions& options, const Callback& progress) {
        return train_node_network({graph, features, as_matrix(edge_features)}, targets, options,
                                  to_progress(progress));
      },
      WithoutGil());
  module.def("predict_nodes",
             [](const Network& network, const Graph& graph, const Features& features,
                const Input<2>& edge_features, const Callback& progress) {
               return from_matrix(without_gil([&] {
                 return predict_nodes(network, {graph, features, as_matrix(edge_features)},
                                      to_progress(progress));
               }));
             });
  module.def(
      "train_graph_network",
      [](const Graphs& graphs, const Targets& targets, const NetworkOptions& options,
         const Callback& progress) {
        return train_graph_network(to_population(graphs), targets, options, to_progress(progress));
      },
      WithoutGil());
  module.def(
      "predict_graphs", [](const Network& network, const Graphs& graphs, const Callback& progress) {
        return from_matrix(without_gil(
            [&] { return predict_graphs(network, to_population(graphs), to_progress(progress)); }));
      });
  module.def(
      "learn_features",
      [](const Features& points, const Nodes& labels, std::optional<int> n_components,
         const NetworkOptions& options, const Callback& progress) {
        return learn_features(points, as_span(labels), n_components, options,
                              to_progress(progress));
      },
      WithoutGil());
  module.def("learned_features",
             [](const Network& network, const Features& points, const Callback& progress) {
               return from_matrix(without_gil(
                   [&] { return learned_features(network, points, to_progress(progress)); }));
             });
}

}  // namespace graphmetry::bindings
