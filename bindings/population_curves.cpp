#include <nanobind/stl/function.h>

#include "graphmetry/learn/neural_regression.hpp"
#include "graphmetry/population/aligned_regression.hpp"
#include "graphmetry/population/gaussian_process.hpp"
#include "learn.hpp"

namespace graphmetry::bindings {
namespace {

void bind_gaussian_process(nb::module_& module) {
  using Options = GaussianProcessOptions;
  nb::class_<Options, FitOptions>(module, "GaussianProcessOptions")
      .def(nb::init<>())
      .def_rw("length_scale", &Options::length_scale)
      .def_rw("noise", &Options::noise)
      .def_rw("n_landmarks", &Options::n_landmarks);
  auto basis = nb::class_<GaussianBasis>(module, "GaussianBasis")
                   .def(nb::init<>())
                   .def_rw("noise", &GaussianBasis::noise);
  def_copy(basis, "length_scale", &GaussianBasis::length_scale);
  def_copy(basis, "landmarks", &GaussianBasis::landmarks);
  def_copy(basis, "root", &GaussianBasis::root);
  def_copy(basis, "posterior", &GaussianBasis::posterior);
  nb::class_<GaussianProcessResult, GraphRegressionResult>(module, "GaussianProcessResult")
      .def_ro("basis", &GaussianProcessResult::basis)
      .def_ro("signal_variance", &GaussianProcessResult::signal_variance);
  def_regression<Options>(module, "gaussian_process_regression", gaussian_process_regression);
  module.def(
      "relative_variance",
      [](const GaussianBasis& given, const Input<2>& covariates, const Names& names) {
        return relative_variance(given, {as_matrix(covariates), names});
      },
      WithoutGil());
}

void bind_neural(nb::module_& module) {
  using Options = NeuralRegressionOptions;
  auto options = nb::class_<Options, FitOptions>(module, "NeuralRegressionOptions")
                     .def(nb::init<>())
                     .def_rw("hidden", &Options::hidden)
                     .def_rw("learning_rate", &Options::learning_rate)
                     .def_rw("max_epochs", &Options::max_epochs)
                     .def_rw("batch_size", &Options::batch_size)
                     .def_rw("validation_fraction", &Options::validation_fraction);
  activations().bind(options, &Options::activation);
  nb::class_<NeuralRegressionResult, GraphRegressionResult>(module, "NeuralRegressionResult")
      .def_ro("basis", &NeuralRegressionResult::basis);
  def_regression<Options>(module, "neural_regression", neural_regression);
}

template <class Basis>
void def_features(nb::module_& module) {
  module.def(
      "features_of",
      [](const Basis& basis, const Input<2>& covariates, const Names& names) {
        return features_of(basis, {as_matrix(covariates), names}).values;
      },
      WithoutGil());
}

void bind_outside(nb::module_& module) {
  using Options = AlignedRegressionOptions;
  using Result = AlignedRegressionResult;
  nb::class_<Options, FitOptions>(module, "AlignedRegressionOptions")
      .def(nb::init<>())
      .def_rw("n_folds", &Options::n_folds);
  nb::class_<Result, FitSummary>(module, "AlignedRegressionResult")
      .def_ro("mean_only", &Result::mean_only)
      .def_ro("directed", &Result::directed)
      .def_ro("r2", &Result::r2);
  module.def(
      "aligned_regression",
      [](const Learner& learner, const Input<2>& covariates, const Names& names,
         const Graphs& graphs, const Options& options, const Callback& progress) {
        return aligned_regression(learner, {as_matrix(covariates), names}, to_population(graphs),
                                  options, to_progress(progress));
      },
      WithoutGil());
  module.def(
      "responses_as_graphs",
      [](const Input<2>& responses, const Graphs& like, bool directed) {
        return responses_as_graphs(as_matrix(responses), like.views().at(0).shape, directed);
      },
      WithoutGil());
}

}  // namespace

void bind_population_curves(nb::module_& module) {
  bind_gaussian_process(module);
  bind_neural(module);
  def_features<GaussianBasis>(module);
  def_features<Network>(module);
  bind_outside(module);
}

}  // namespace graphmetry::bindings
