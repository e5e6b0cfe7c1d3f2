#include "graphmetry/signal/kron_reduce.hpp"
#include "graphmetry/signal/pyramid.hpp"
#include "signal.hpp"

namespace graphmetry::bindings {
namespace {

PyramidCoefficients to_coefficients(const Input<2>& coarse, const std::vector<Input<2>>& details) {
  PyramidCoefficients coefficients{as_matrix(coarse), {}};
  for (const Input<2>& level : details) coefficients.details.emplace_back(as_matrix(level));
  return coefficients;
}

auto from_coefficients(PyramidCoefficients coefficients) {
  std::vector<Output<double>> details;
  details.reserve(coefficients.details.size());
  for (Matrix& level : coefficients.details) details.push_back(from_matrix(std::move(level)));
  return std::pair(from_matrix(std::move(coefficients.coarse)), details);
}

}  // namespace

void bind_signal_reductions(nb::module_& module) {
  nb::class_<SparsifyOptions>(module, "SparsifyOptions")
      .def(nb::init<>())
      .def_rw("epsilon", &SparsifyOptions::epsilon)
      .def_rw("n_edges", &SparsifyOptions::n_edges)
      .def_rw("random_state", &SparsifyOptions::random_state);
  nb::class_<KronOptions, SparsifyOptions>(module, "KronOptions")
      .def(nb::init<>())
      .def_rw("sparsify", &KronOptions::sparsify)
      .def_rw("max_edges", &KronOptions::max_edges);
  nb::class_<PyramidOptions>(module, "PyramidOptions")
      .def(nb::init<>())
      .def_rw("levels", &PyramidOptions::levels)
      .def_rw("random_state", &PyramidOptions::random_state);
  module.def(
      "sparsify",
      [](const Graph& graph, const SparsifyOptions& options, const Callback& progress) {
        return sparsify(graph, options, to_progress(progress));
      },
      WithoutGil());
  module.def(
      "kron_reduce",
      [](const Graph& graph, const Nodes& keep, const KronOptions& options,
         const Callback& progress) {
        const KronResult result = kron_reduce(graph, as_span(keep), options, to_progress(progress));
        return std::pair(result.graph, result.converged);
      },
      WithoutGil());
  nb::class_<Pyramid>(module, "Pyramid")
      .def(nb::init<std::vector<Graph>, std::vector<std::vector<int>>>())
      .def_static(
          "of",
          [](const Graph& graph, const PyramidOptions& options, const Callback& progress) {
            return Pyramid(graph, options, to_progress(progress));
          },
          WithoutGil())
      .def("graphs", &Pyramid::graphs, nb::rv_policy::copy)
      .def("kept", [](const Pyramid& pyramid,
                      std::size_t level) { return from_vector(pyramid.kept().at(level)); })
      .def("analyze",
           [](const Pyramid& pyramid, const Input<2>& signals) {
             return from_coefficients(without_gil(
                 [&] { return pyramid.analyze(as_matrix(signals), to_progress(kNoCallback)); }));
           })
      .def(
          "synthesize",
          [](const Pyramid& pyramid, const Input<2>& coarse, const std::vector<Input<2>>& details) {
            return from_matrix(without_gil([&] {
              return pyramid.synthesize(to_coefficients(coarse, details), to_progress(kNoCallback));
            }));
          })
      .def("compress", [](const Pyramid& pyramid, const Input<2>& coarse,
                          const std::vector<Input<2>>& details, double fraction) {
        return from_coefficients(without_gil(
            [&] { return pyramid.compress(to_coefficients(coarse, details), fraction); }));
      });
}

}  // namespace graphmetry::bindings
