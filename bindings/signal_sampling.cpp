#include "graphmetry/signal/place_sensors.hpp"
#include "graphmetry/signal/reconstruct.hpp"
#include "graphmetry/signal/sampling.hpp"
#include "graphmetry/signal/spectral_clustering.hpp"
#include "signal.hpp"

namespace graphmetry::bindings {
namespace {

void bind_spectrum(nb::module_& module) {
  nb::class_<SpectrumOptions>(module, "SpectrumOptions")
      .def(nb::init<>())
      .def_rw("n_probes", &SpectrumOptions::n_probes)
      .def_rw("random_state", &SpectrumOptions::random_state);
  nb::class_<Spectrum>(module, "Spectrum")
      .def(nb::init<Graph, const SpectrumOptions&>(), WithoutGil())
      .def("count",
           [](const Spectrum& self, const Input<1>& limits) {
             return from_vector(without_gil(
                 [&] { return self.count(to_vector(limits), to_progress(kNoCallback)); }));
           })
      .def("density",
           [](const Spectrum& self, const Input<1>& points) {
             return from_vector(without_gil(
                 [&] { return self.density(to_vector(points), to_progress(kNoCallback)); }));
           })
      .def(
          "eigenvalue",
          [](const Spectrum& self, int k) { return self.eigenvalue(k, to_progress(kNoCallback)); },
          WithoutGil());
}

void bind_sampling(nb::module_& module) {
  auto options =
      nb::class_<CoherenceOptions, SpectrumOptions>(module, "CoherenceOptions").def(nb::init<>());
  Choices<CoherenceMethod>{"method", {"auto", "exact", "estimated"}}.bind(
      options, &CoherenceOptions::method);
  nb::class_<IsometryOptions>(module, "IsometryOptions")
      .def(nb::init<>())
      .def_rw("delta", &IsometryOptions::delta)
      .def_rw("epsilon", &IsometryOptions::epsilon);
  module.def(
      "local_coherence",
      [](const Graph& graph, int k, const CoherenceOptions& settings, const Callback& progress) {
        return from_vector(without_gil(
            [&] { return local_coherence(graph, k, settings, to_progress(progress)); }));
      },
      nb::arg("graph"), nb::arg("k"), nb::arg("options"), nb::arg("progress").none());
  module.def("coherence", [](const Input<1>& local, const Input<1>& distribution) {
    return coherence(to_vector(local), to_vector(distribution));
  });
  module.def("samples_needed", &samples_needed);
  module.def("sample_nodes",
             [](const Input<1>& distribution, Index count, bool replace, std::uint64_t seed) {
               return from_vector(without_gil(
                   [&] { return sample_nodes(to_vector(distribution), count, replace, seed); }));
             });
}

void bind_reconstruction(nb::module_& module) {
  const Choices<Decoder> decoders{"decoder", {"auto", "standard", "efficient"}};
  auto options = nb::class_<ReconstructOptions>(module, "ReconstructOptions")
                     .def(nb::init<>())
                     .def_rw("k", &ReconstructOptions::k)
                     .def_rw("power", &ReconstructOptions::power)
                     .def_rw("gamma", &ReconstructOptions::gamma)
                     .def_rw("tol", &ReconstructOptions::tol)
                     .def_rw("max_iter", &ReconstructOptions::max_iter)
                     .def_rw("random_state", &ReconstructOptions::random_state);
  decoders.bind(options, &ReconstructOptions::decoder);
  module.def(
      "reconstruct",
      [decoders](const Graph& graph, const Nodes& nodes, const Input<2>& values,
                 const Input<1>& distribution, const Filter* response, ReconstructOptions settings,
                 const Callback& progress) {
        settings.distribution = to_vector(distribution);
        if (response != nullptr) settings.response = *response;
        Reconstruction result = without_gil([&] {
          return reconstruct(graph, as_span(nodes), as_matrix(values), settings,
                             to_progress(progress));
        });
        return std::tuple(from_matrix(std::move(result.values)), result.converged,
                          decoders.name(result.decoder), result.gamma, result.power);
      },
      nb::arg("graph"), nb::arg("nodes"), nb::arg("values"), nb::arg("distribution"),
      nb::arg("response").none(), nb::arg("options"), nb::arg("progress").none());
}

void bind_placement(nb::module_& module) {
  nb::class_<PlacementOptions>(module, "PlacementOptions")
      .def(nb::init<>())
      .def_rw("existing", &PlacementOptions::existing)
      .def_rw("forbidden", &PlacementOptions::forbidden)
      .def_rw("exchanges", &PlacementOptions::exchanges);
  nb::class_<SensorPlacement>(module, "SensorPlacement")
      .def_prop_ro("nodes", as_array(&SensorPlacement::nodes), kOwned)
      .def_prop_ro(
          "errors", [](const SensorPlacement& self) { return from_vector(self.errors); }, kOwned)
      .def_prop_ro(
          "std", [](const SensorPlacement& self) { return from_vector(self.std); }, kOwned)
      .def_ro("total_variance", &SensorPlacement::total_variance)
      .def_ro("estimated", &SensorPlacement::estimated)
      .def_ro("converged", &SensorPlacement::converged);
  module.def(
      "place_sensors",
      [](const Graph& graph, int count, const Input<2>& readings, PlacementOptions options,
         const Callback& progress) {
        options.readings = as_matrix(readings);
        return place_sensors(graph, count, options, to_progress(progress));
      },
      nb::arg("graph"), nb::arg("count"), nb::arg("readings"), nb::arg("options"),
      nb::arg("progress").none(), WithoutGil());
}

void bind_clustering(nb::module_& module) {
  const Choices<ClusteringMethod> methods{"method", {"auto", "exact", "compressive", "published"}};
  auto options = nb::class_<ClusteringOptions>(module, "ClusteringOptions")
                     .def(nb::init<>())
                     .def_rw("n_clusters", &ClusteringOptions::n_clusters)
                     .def_rw("regularization", &ClusteringOptions::regularization)
                     .def_rw("refine", &ClusteringOptions::refine)
                     .def_rw("n_components", &ClusteringOptions::n_components)
                     .def_rw("n_init", &ClusteringOptions::n_init)
                     .def_rw("tol", &ClusteringOptions::tol)
                     .def_rw("random_state", &ClusteringOptions::random_state);
  methods.bind(options, &ClusteringOptions::method);
  nb::class_<PartitionQuality>(module, "PartitionQuality")
      .def_ro("normalized_cut", &PartitionQuality::normalized_cut)
      .def_ro("modularity", &PartitionQuality::modularity);
  nb::class_<Clustering, PartitionQuality>(module, "Clustering")
      .def_prop_ro("labels", as_array(&Clustering::labels), kOwned)
      .def_prop_ro("method",
                   [methods](const Clustering& self) { return methods.name(self.method); })
      .def_ro("regularization", &Clustering::regularization);
  module.def(
      "spectral_clustering",
      [](const Graph& graph, const ClusteringOptions& settings, const Callback& progress) {
        return spectral_clustering(graph, settings, to_progress(progress));
      },
      nb::arg("graph"), nb::arg("options"), nb::arg("progress").none(), WithoutGil());
  module.def(
      "partition_quality",
      [](const Graph& graph, const Nodes& labels) {
        return partition_quality(graph, as_span(labels));
      },
      WithoutGil());
  module.def(
      "suggest_n_clusters",
      [](const Graph& graph, std::uint64_t seed, const Callback& progress) {
        return suggest_n_clusters(graph, seed, to_progress(progress));
      },
      nb::arg("graph"), nb::arg("seed"), nb::arg("progress").none(), WithoutGil());
  module.def(
      "neighbors_for_clustering",
      [](const Input<2>& points, int usual, std::optional<int> clusters) {
        return neighbors_for_clustering(as_matrix(points), usual, clusters);
      },
      nb::arg("points"), nb::arg("usual"), nb::arg("clusters").none(), WithoutGil());
}

}  // namespace

void bind_signal_sampling(nb::module_& module) {
  bind_spectrum(module);
  bind_sampling(module);
  bind_reconstruction(module);
  bind_placement(module);
  bind_clustering(module);
}

}  // namespace graphmetry::bindings
