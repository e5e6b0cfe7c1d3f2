#include <nanobind/stl/function.h>

#include "graphmetry/learn/kernel_labels.hpp"
#include "graphmetry/learn/kernel_shards.hpp"
#include "learn.hpp"

namespace graphmetry::bindings {
namespace {

void bind_features(nb::module_& module) {
  const Choices<Kernel> kernels{"kernel", {"gaussian", "laplacian", "local"}};
  const Choices<Sketch> sketches{"sketch", {"landmarks", "fourier"}};
  auto options = nb::class_<KernelOptions>(module, "KernelOptions")
                     .def(nb::init<>())
                     .def_rw("bandwidth", &KernelOptions::bandwidth)
                     .def_rw("n_features", &KernelOptions::n_features)
                     .def_rw("random_state", &KernelOptions::random_state);
  kernels.bind(options, &KernelOptions::kernel);
  sketches.bind(options, &KernelOptions::sketch);
  auto basis =
      nb::class_<KernelBasis>(module, "KernelBasis").def_rw("bandwidth", &KernelBasis::bandwidth);
  kernels.bind(basis, &KernelBasis::kernel);
  sketches.bind(basis, &KernelBasis::sketch);
  def_copy(basis, "centre", &KernelBasis::centre);
  def_copy(basis, "anchors", &KernelBasis::anchors);
  def_copy(basis, "scales", &KernelBasis::scales);
  auto map = nb::class_<FeatureMap>(module, "FeatureMap")
                 .def(nb::init<>())
                 .def_ro("basis", &FeatureMap::basis);
  def_copy(map, "mixing", &FeatureMap::mixing);
  module.def(
      "fit_feature_map",
      [](const Input<2>& points, const KernelOptions& given, const Callback& progress) {
        return fit_feature_map(as_matrix(points), given, to_progress(progress));
      },
      WithoutGil());
  module.def("kernel_features",
             [](const FeatureMap& given, const Input<2>& points, const Callback& progress) {
               return from_matrix(without_gil([&] {
                 return kernel_features(given, as_matrix(points), to_progress(progress));
               }));
             });
}

void bind_filter(nb::module_& module) {
  const Choices<KernelOperator> forms{"operator",
                                      {"random_walk", "normalized", "kernel", "integral"}};
  auto options = nb::class_<KernelFilterOptions, KernelOptions>(module, "KernelFilterOptions")
                     .def(nb::init<>());
  forms.bind(options, &KernelFilterOptions::form);
  auto model = nb::class_<KernelFilterModel>(module, "KernelFilterModel")
                   .def(nb::init<>())
                   .def_ro("basis", &KernelFilterModel::basis)
                   .def_rw("points", &KernelFilterModel::points)
                   .def_rw("least_degree", &KernelFilterModel::least_degree);
  forms.bind(model, &KernelFilterModel::form);
  def_copy(model, "means", &KernelFilterModel::means);
  def_copy(model, "ends", &KernelFilterModel::ends);
  def_copy(model, "coefficients", &KernelFilterModel::coefficients);
  module.def("kernel_filter",
             [](const Input<2>& points, const Input<2>& signals, const Filter& filter,
                const KernelFilterOptions& given, const Callback& progress) {
               KernelFiltered result = without_gil([&] {
                 return kernel_filter(as_matrix(points), as_matrix(signals), filter, given,
                                      to_progress(progress));
               });
               return std::pair(std::move(result.model), from_matrix(std::move(result.values)));
             });
  module.def("filter_at", [](const KernelFilterModel& given, const Input<2>& points,
                             const Input<2>& signals, const Callback& progress) {
    return from_matrix(without_gil([&] {
      return filter_at(given, as_matrix(points), as_matrix(signals), to_progress(progress));
    }));
  });
  auto request = nb::class_<KernelRequest>(module, "KernelRequest")
                     .def(nb::init<>())
                     .def_ro("basis", &KernelRequest::basis)
                     .def_rw("points", &KernelRequest::points)
                     .def_rw("least_degree", &KernelRequest::least_degree);
  forms.bind(request, &KernelRequest::form);
  def_copy(request, "degrees", &KernelRequest::degrees);
  def_copy(request, "means", &KernelRequest::means);
  module.def(
      "kernel_sums",
      [](const KernelRequest& given, const Input<2>& points, const Input<2>& signals) {
        Monitor monitor;
        return kernel_sums(given, as_matrix(points), as_matrix(signals), monitor);
      },
      WithoutGil());
  module.def(
      "fit_kernel_filter",
      [](Index rows, Index columns, const std::function<Matrix(const std::vector<int>&)>& take,
         const std::function<Matrix(const KernelRequest&)>& sum, const Filter& filter,
         const KernelFilterOptions& given, const Callback& progress) {
        const auto total = [&](const KernelRequest& asked, Monitor& /*monitor*/) {
          return sum(asked);
        };
        return fit_kernel_filter({rows, columns, take, total}, filter, given,
                                 to_progress(progress));
      },
      WithoutGil());
  nb::class_<CondenseOptions, KernelOptions>(module, "CondenseOptions")
      .def(nb::init<>())
      .def_rw("n_iter", &CondenseOptions::n_iter);
  module.def("condense",
             [](const Input<2>& points, const CondenseOptions& given, const Callback& progress) {
               return from_matrix(without_gil(
                   [&] { return condense(as_matrix(points), given, to_progress(progress)); }));
             });
}

auto from_labels(KernelLabels result) {
  return std::pair(std::move(result.scores), from_vector(std::move(result.labels)));
}

void bind_labels(nb::module_& module) {
  auto scores = nb::class_<KernelScores>(module, "KernelScores")
                    .def(nb::init<>())
                    .def_ro("basis", &KernelScores::basis);
  def_copy(scores, "coefficients", &KernelScores::coefficients);
  nb::class_<KernelClusteringOptions, KernelOptions>(module, "KernelClusteringOptions")
      .def(nb::init<>())
      .def_rw("n_clusters", &KernelClusteringOptions::n_clusters)
      .def_rw("n_init", &KernelClusteringOptions::n_init);
  nb::class_<KernelLabelingOptions, KernelOptions>(module, "KernelLabelingOptions")
      .def(nb::init<>())
      .def_rw("noise", &KernelLabelingOptions::noise);
  module.def("kernel_clustering", [](const Input<2>& points, const KernelClusteringOptions& given,
                                     const Callback& progress) {
    return from_labels(without_gil(
        [&] { return kernel_clustering(as_matrix(points), given, to_progress(progress)); }));
  });
  module.def("kernel_labeling", [](const Input<2>& points, const Nodes& labels,
                                   const KernelLabelingOptions& given, const Callback& progress) {
    return from_labels(without_gil([&] {
      return kernel_labeling(as_matrix(points), as_span(labels), given, to_progress(progress));
    }));
  });
  module.def("labels_at",
             [](const KernelScores& given, const Input<2>& points, const Callback& progress) {
               return from_vector(without_gil(
                   [&] { return labels_at(given, as_matrix(points), to_progress(progress)); }));
             });
  module.def("shares_at",
             [](const KernelScores& given, const Input<2>& points, const Callback& progress) {
               return from_matrix(without_gil(
                   [&] { return shares_at(given, as_matrix(points), to_progress(progress)); }));
             });
}

}  // namespace

void bind_learn_kernels(nb::module_& module) {
  bind_features(module);
  bind_filter(module);
  bind_labels(module);
}

}  // namespace graphmetry::bindings
