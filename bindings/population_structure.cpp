#include "graphmetry/population/geodesic_pca.hpp"
#include "graphmetry/population/graph_kmeans.hpp"
#include "graphmetry/population/role_table.hpp"
#include "population.hpp"

namespace graphmetry::bindings {
namespace {

void bind_components(nb::module_& module) {
  auto options = nb::class_<GeodesicPcaOptions, FitOptions>(module, "GeodesicPcaOptions")
                     .def(nb::init<>())
                     .def_rw("n_components", &GeodesicPcaOptions::n_components);
  Choices<AlignTo>{"align_to", {"first", "all"}}.bind(options, &GeodesicPcaOptions::align_to);
  using Result = GeodesicPcaResult;
  nb::class_<Result, FitSummary>(module, "GeodesicPcaResult")
      .def_ro("mean", &Result::mean)
      .def_ro("components", &Result::components)
      .def_prop_ro("scores", as_array(&Result::scores), kOwned)
      .def_prop_ro("explained_variance", as_array(&Result::explained_variance), kOwned)
      .def_prop_ro("explained_variance_ratio", as_array(&Result::explained_variance_ratio), kOwned)
      .def_prop_ro("residuals", as_array(&Result::residuals), kOwned)
      .def_ro("variance", &Result::variance);
  nb::class_<Projection>(module, "Projection")
      .def_prop_ro("scores", as_array(&Projection::scores), kOwned)
      .def_prop_ro("distances", as_array(&Projection::distances), kOwned);

  module.def(
      "geodesic_pca",
      [](const AnyGraphs& graphs, const GeodesicPcaOptions& settings, const Weights& sample_weight,
         const Callback& progress) {
        return on_population(graphs, [&](const AnyPopulation& population) {
          return geodesic_pca(population, settings, to_span(sample_weight), to_progress(progress));
        });
      },
      nb::arg("graphs"), nb::arg("options"), nb::arg("sample_weight").none(),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "project",
      [](const Graphs& terms, const Graphs& graphs, const Input<1>& variances,
         const GeodesicPcaOptions& settings) {
        return project(terms.views(), as_span(variances), to_population(graphs), settings,
                       to_progress(kNoCallback));
      },
      WithoutGil());
}

void bind_clusters(nb::module_& module) {
  nb::class_<GraphKMeansOptions, FitOptions>(module, "GraphKMeansOptions")
      .def(nb::init<>())
      .def_rw("n_clusters", &GraphKMeansOptions::n_clusters);
  nb::class_<ClusterMeans, FitSummary>(module, "ClusterMeans")
      .def_prop_ro("labels", as_array(&ClusterMeans::labels), kOwned)
      .def_ro("centers", &ClusterMeans::centers);
  nb::class_<NearestCenters>(module, "NearestCenters")
      .def_prop_ro("labels", as_array(&NearestCenters::labels), kOwned)
      .def_prop_ro("distances", as_array(&NearestCenters::distances), kOwned);

  module.def(
      "graph_kmeans",
      [](const AnyGraphs& graphs, const GraphKMeansOptions& options, const Weights& sample_weight,
         const Callback& progress) {
        return on_population(graphs, [&](const AnyPopulation& population) {
          return graph_kmeans(population, options, to_span(sample_weight), to_progress(progress));
        });
      },
      nb::arg("graphs"), nb::arg("options"), nb::arg("sample_weight").none(),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "class_means",
      [](const Graphs& graphs, const std::vector<int>& labels, const FitOptions& options,
         const Weights& sample_weight, const Callback& progress) {
        return class_means(to_population(graphs), labels, options, to_span(sample_weight),
                           to_progress(progress));
      },
      nb::arg("graphs"), nb::arg("labels"), nb::arg("options"), nb::arg("sample_weight").none(),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "nearest_center",
      [](const Graphs& centers, const Graphs& graphs, const MatchOptions& options) {
        return nearest_center(centers.views(), to_population(graphs), options,
                              to_progress(kNoCallback));
      },
      WithoutGil());
  module.def("center_distances",
             [](const Graphs& centers, const Graphs& graphs, const MatchOptions& options) {
               return from_matrix(without_gil([&] {
                 return center_distances(centers.views(), to_population(graphs), options,
                                         to_progress(kNoCallback));
               }));
             });
}

void bind_roles(nb::module_& module) {
  using Row = RoleTable::Row;
  nb::class_<RoleTable>(module, "RoleTable")
      .def_prop_ro("nodes", as_column(&RoleTable::rows, &Row::node), kOwned)
      .def_prop_ro("groups", as_column(&RoleTable::rows, &Row::group), kOwned)
      .def_prop_ro("slots", as_column(&RoleTable::rows, &Row::slot), kOwned)
      .def_prop_ro("counts", as_column(&RoleTable::rows, &Row::count), kOwned)
      .def_prop_ro("shares", as_column(&RoleTable::rows, &Row::share), kOwned)
      .def_prop_ro("change", as_array(&RoleTable::change), kOwned);
  module.def(
      "role_table",
      [](const nb::ndarray<const int, nb::ndim<2>, nb::c_contig, nb::device::cpu>& nodes,
         const std::vector<int>& groups) {
        return role_table(MatrixOf<int>::Map(nodes.data(), static_cast<Index>(nodes.shape(0)),
                                             static_cast<Index>(nodes.shape(1))),
                          groups);
      },
      WithoutGil());
}

}  // namespace

void bind_population_structure(nb::module_& module) {
  bind_components(module);
  bind_clusters(module);
  bind_roles(module);
}

}  // namespace graphmetry::bindings
