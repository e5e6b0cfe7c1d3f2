#include "population.hpp"

#include "graphmetry/population/correlation_networks.hpp"
#include "graphmetry/population/graph_regression.hpp"
#include "graphmetry/population/simulate.hpp"

namespace graphmetry::bindings {

Population to_population(const Graphs& graphs, Direction direction) {
  Population population(direction);
  population.borrow(graphs.views(), graphs.names());
  return population;
}

std::span<const double> to_span(const Weights& weights) {
  if (!weights) return {};
  require(weights->size() > 0, "sample_weight is empty");
  return {weights->data(), weights->size()};
}

Output<std::int64_t> stack(const std::vector<Permutation>& permutations) {
  std::vector<std::int64_t> values;
  for (const Permutation& p : permutations) values.append_range(p);
  return to_numpy(std::move(values), {std::ssize(permutations), std::ssize(permutations.at(0))});
}

namespace {

void bind_fits(nb::module_& module) {
  nb::class_<FitOptions>(module, "FitOptions")
      .def(nb::init<>())
      .def_rw("match", &FitOptions::match)
      .def_rw("n_init", &FitOptions::n_init)
      .def_rw("max_iter", &FitOptions::max_iter)
      .def_rw("tol", &FitOptions::tol);
  nb::class_<GraphRegressionOptions, FitOptions>(module, "GraphRegressionOptions")
      .def(nb::init<>())
      .def_rw("ridge", &GraphRegressionOptions::ridge);

  nb::class_<FitSummary>(module, "FitSummary")
      .def_prop_ro("permutations", as_stack(&FitSummary::permutations), kOwned)
      .def_prop_ro("distances", as_array(&FitSummary::distances), kOwned)
      .def_prop_ro("loss_history", as_array(&FitSummary::loss_history), kOwned)
      .def_ro("loss", &FitSummary::loss)
      .def_ro("n_iter", &FitSummary::n_iter)
      .def_ro("converged", &FitSummary::converged);
  nb::class_<FrechetMeanResult, FitSummary>(module, "FrechetMeanResult")
      .def_ro("mean", &FrechetMeanResult::mean)
      .def_ro("variance", &FrechetMeanResult::variance);
  nb::class_<GraphRegressionResult, FitSummary>(module, "GraphRegressionResult")
      .def_ro("intercept", &GraphRegressionResult::intercept)
      .def_ro("coef", &GraphRegressionResult::coef)
      .def_ro("mean_only", &GraphRegressionResult::mean_only)
      .def_ro("r2", &GraphRegressionResult::r2);

  module.def(
      "frechet_mean",
      [](const AnyGraphs& graphs, const FitOptions& options, const Weights& sample_weight,
         const Callback& progress) {
        return on_population(graphs, [&](const AnyPopulation& population) {
          return frechet_mean(population, options, to_span(sample_weight), to_progress(progress));
        });
      },
      nb::arg("graphs"), nb::arg("options"), nb::arg("sample_weight").none(),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "graph_regression",
      [](const Input<2>& covariates, const std::vector<std::string>& names, const AnyGraphs& graphs,
         const GraphRegressionOptions& options, const Weights& sample_weight,
         const Callback& progress) {
        return on_population(graphs, [&](const AnyPopulation& population) {
          return graph_regression({as_matrix(covariates), names}, population, options,
                                  to_span(sample_weight), to_progress(progress));
        });
      },
      nb::arg("covariates"), nb::arg("names"), nb::arg("graphs"), nb::arg("options"),
      nb::arg("sample_weight").none(), nb::arg("progress").none(), WithoutGil());
  module.def(
      "predict",
      [](const Graphs& terms, const Input<2>& covariates, const std::vector<std::string>& names) {
        const GraphView& intercept = terms.views().at(0);
        return from_matrix(without_gil([&] {
          return predict(intercept, std::span(terms.views()).subspan(1),
                         {as_matrix(covariates), names});
        }));
      },
      "Flat predictions from the intercept followed by the coefficients.");
}

void bind_correlations(nb::module_& module) {
  auto options = nb::class_<CorrelationOptions>(module, "CorrelationOptions")
                     .def(nb::init<>())
                     .def_rw("step", &CorrelationOptions::step);
  Choices<Series>{"series", {"values", "changes", "log_changes"}}.bind(options,
                                                                       &CorrelationOptions::series);
  nb::class_<CorrelationNetwork>(module, "CorrelationNetwork")
      .def_ro("graph", &CorrelationNetwork::graph)
      .def_ro("columns", &CorrelationNetwork::columns)
      .def_ro("last_row", &CorrelationNetwork::last_row);
  module.def(
      "correlation_networks",
      [](const Input<2>& table, int window, const CorrelationOptions& given) {
        return correlation_networks(as_matrix(table), window, given, to_progress(kNoCallback));
      },
      WithoutGil());
}

void bind_simulation(nb::module_& module) {
  nb::class_<PlantedOptions>(module, "PlantedOptions")
      .def(nb::init<>())
      .def_rw("n_graphs", &PlantedOptions::n_graphs)
      .def_rw("n_nodes", &PlantedOptions::n_nodes)
      .def_rw("density", &PlantedOptions::density)
      .def_rw("noise", &PlantedOptions::noise)
      .def_rw("effect", &PlantedOptions::effect)
      .def_rw("directed", &PlantedOptions::directed)
      .def_rw("random_state", &PlantedOptions::random_state);
  nb::class_<PlantedPopulation>(module, "PlantedPopulation")
      .def_prop_ro(
          "graphs",
          [](const PlantedPopulation& planted) {
            std::vector<double> values;
            const GraphShape shape = planted.mean.shape;
            values.reserve(planted.graphs.size() * shape.values());
            for (const GraphView& graph : planted.graphs.graphs()) {
              values.insert(values.end(), graph.edges, graph.edges + shape.values());
            }
            return to_numpy(std::move(values), {planted.graphs.size(), shape.nodes, shape.nodes});
          },
          kOwned)
      .def_prop_ro("covariate", as_array(&PlantedPopulation::covariate), kOwned)
      .def_prop_ro("permutations", as_stack(&PlantedPopulation::permutations), kOwned)
      .def_ro("mean", &PlantedPopulation::mean)
      .def_ro("slope", &PlantedPopulation::slope);
  module.def(
      "planted_population",
      [](const PlantedOptions& options) {
        return planted_population(options, to_progress(kNoCallback));
      },
      WithoutGil());
}

}  // namespace

void bind_population(nb::module_& module) {
  module.def(
      "check_population",
      [](const Graphs& graphs, std::optional<bool> directed) {
        if (!directed) return to_population(graphs).directed();
        return to_population(graphs, *directed ? Direction::directed : Direction::undirected)
            .directed();
      },
      nb::arg("graphs"), nb::arg("directed").none(), WithoutGil(),
      "Check the graphs, and say whether they are directed.");
  bind_fits(module);
  bind_correlations(module);
  bind_simulation(module);
}

}  // namespace graphmetry::bindings
