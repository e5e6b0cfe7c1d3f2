#include "graphmetry/signal/denoise.hpp"
#include "graphmetry/signal/effective_resistance.hpp"
#include "graphmetry/signal/impute.hpp"
#include "graphmetry/signal/interpolate.hpp"
#include "graphmetry/signal/spread_labels.hpp"
#include "signal.hpp"

namespace graphmetry::bindings {
namespace {

void bind_options(nb::module_& module) {
  auto solve = nb::class_<SolveOptions>(module, "SolveOptions")
                   .def(nb::init<>())
                   .def_rw("tol", &SolveOptions::tol)
                   .def_rw("max_iter", &SolveOptions::max_iter);
  Choices<SolveMethod>{"method", {"auto", "diagonal", "sampled", "cholesky"}}.bind(
      solve, &SolveOptions::method);
  nb::class_<InterpolateOptions, SolveOptions>(module, "InterpolateOptions")
      .def(nb::init<>())
      .def_rw("epsilon", &InterpolateOptions::epsilon);
  auto denoising = nb::class_<DenoiseOptions, SolveOptions>(module, "DenoiseOptions")
                       .def(nb::init<>())
                       .def_rw("strength", &DenoiseOptions::strength)
                       .def_rw("random_state", &DenoiseOptions::random_state);
  Choices<Penalty>{"penalty", {"tikhonov", "total_variation"}}.bind(denoising,
                                                                    &DenoiseOptions::penalty);
  nb::class_<SpreadLabelsOptions, SolveOptions>(module, "SpreadLabelsOptions")
      .def(nb::init<>())
      .def_rw("alpha", &SpreadLabelsOptions::alpha);
  nb::class_<ImputeOptions>(module, "ImputeOptions")
      .def(nb::init<>())
      .def_rw("value_coupling", &ImputeOptions::value_coupling)
      .def_rw("change_coupling", &ImputeOptions::change_coupling)
      .def_rw("random_state", &ImputeOptions::random_state);
}

}  // namespace

void bind_signal_solves(nb::module_& module) {
  bind_options(module);
  module.def("solve_laplacian", [](const Graph& graph, const Input<2>& b, double shift,
                                   const SolveOptions& options, const Callback& progress) {
    return from_solution(without_gil([&] {
      return solve_laplacian(graph, as_matrix(b), shift, options, to_progress(progress));
    }));
  });
  module.def("interpolate", [](const Graph& graph, const Input<2>& values,
                               const InterpolateOptions& options, const Callback& progress) {
    return from_solution(without_gil(
        [&] { return interpolate(graph, as_matrix(values), options, to_progress(progress)); }));
  });
  module.def("resistances", [](const Graph& graph, const Nodes& sources, const Nodes& targets,
                               const Callback& progress) {
    return from_solution(without_gil([&] {
      return effective_resistance(graph, as_span(sources), as_span(targets), {},
                                  to_progress(progress));
    }));
  });
  module.def("all_resistances", [](const Graph& graph, const Callback& progress) {
    return from_solution(
        without_gil([&] { return effective_resistance(graph, {}, to_progress(progress)); }));
  });
  module.def("denoise", [](const Graph& graph, const Input<2>& signals,
                           const DenoiseOptions& options, const Callback& progress) {
    DenoiseResult result = without_gil(
        [&] { return denoise(graph, as_matrix(signals), options, to_progress(progress)); });
    return std::tuple(from_matrix(std::move(result.values)), result.strength, result.converged);
  });
  module.def("spread_labels", [](const Graph& graph, const Nodes& labels,
                                 const SpreadLabelsOptions& options, const Callback& progress) {
    SpreadLabelsResult result = without_gil(
        [&] { return spread_labels(graph, as_span(labels), options, to_progress(progress)); });
    return std::tuple(from_vector(std::move(result.labels)),
                      from_matrix(std::move(result.probabilities)), result.converged);
  });
  module.def("impute", [](const Graph& graph, const Input<2>& table, const ImputeOptions& options,
                          const Callback& progress) {
    ImputeResult result = without_gil(
        [&] { return impute(graph, as_matrix(table), options, to_progress(progress)); });
    return std::tuple(from_matrix(std::move(result.values)), from_matrix(std::move(result.std)),
                      result.value_coupling, result.change_coupling, result.validation_rmse,
                      result.converged);
  });
}

}  // namespace graphmetry::bindings
