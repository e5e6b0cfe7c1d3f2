#include <ranges>

#include "graphmetry/population/absent_nodes.hpp"
#include "graphmetry/population/equivariant_regression.hpp"
#include "graphmetry/population/forecast.hpp"
#include "graphmetry/population/generalized_regression.hpp"
#include "learn.hpp"

namespace graphmetry::bindings {
namespace {

void bind_generalized(nb::module_& module) {
  using Options = GeneralizedRegressionOptions;
  using Result = GeneralizedRegressionResult;
  const Choices<Family> families{"family", {"binary", "counts"}};
  auto options = nb::class_<Options, FitOptions>(module, "GeneralizedRegressionOptions")
                     .def(nb::init<>())
                     .def_rw("ridge", &Options::ridge);
  families.bind(options, &Options::family);
  nb::class_<Result, GraphRegressionResult>(module, "GeneralizedRegressionResult")
      .def_ro("deviance", &Result::deviance)
      .def_ro("ridge", &Result::ridge);
  def_regression<Options>(module, "generalized_regression", generalized_regression);
  module.def(
      "expected_graphs",
      [=](std::string_view family, const Graphs& terms, const Input<2>& covariates,
          const Names& names) {
        const GraphView& intercept = terms.views().at(0);
        return expected_graphs(families.value(family), intercept.shape,
                               predict(intercept, std::span(terms.views()).subspan(1),
                                       {as_matrix(covariates), names}));
      },
      WithoutGil());
  nb::class_<BinaryMeanResult, FrechetMeanResult>(module, "BinaryMeanResult")
      .def_ro("probabilities", &BinaryMeanResult::probabilities);
  module.def(
      "binary_mean",
      [](const Graphs& graphs, const FitOptions& given, const Weights& weights,
         const Callback& progress) {
        return binary_mean(to_population(graphs), given, to_span(weights), to_progress(progress));
      },
      WithoutGil());
}

std::vector<GraphArray> copies_of(const Graphs& graphs) {
  return graphs.views() | std::views::transform(graphmetry::copy_of) |
         std::ranges::to<std::vector>();
}

void bind_presence(nb::module_& module) {
  nb::class_<PresenceOptions, FitOptions>(module, "PresenceOptions")
      .def(nb::init<>())
      .def_rw("cost", &PresenceOptions::cost)
      .def_rw("ridge", &PresenceOptions::ridge);
  nb::class_<PresenceModel>(module, "PresenceModel")
      .def("__init__",
           [](PresenceModel* self, const Graphs& given, const Graphs& odds, double cost) {
             new (self) PresenceModel{copies_of(given), copies_of(odds), cost};
           })
      .def_ro("given", &PresenceModel::given)
      .def_ro("odds", &PresenceModel::odds)
      .def_ro("cost", &PresenceModel::cost)
      .def(
          "predict",
          [](const PresenceModel& self, const Input<2>& covariates, const Names& names) {
            PresencePrediction made = predict(self, {as_matrix(covariates), names});
            return std::vector{std::move(made.given), std::move(made.chances),
                               std::move(made.expected)};
          },
          WithoutGil())
      .def(
          "match",
          [](const PresenceModel& self, const Input<2>& covariates, const Graphs& graphs,
             const MatchOptions& options) {
            PresenceMatches found =
                match_present(self, {as_matrix(covariates)}, to_population(graphs), options,
                              to_progress(kNoCallback));
            return std::pair(std::move(found.permutations), std::move(found.distances));
          },
          WithoutGil());
  nb::class_<PresenceResult, FitSummary>(module, "PresenceResult")
      .def_ro("model", &PresenceResult::model);
  def_regression<PresenceOptions>(module, "presence_regression", presence_regression);
}

void bind_forecast(nb::module_& module) {
  nb::class_<ForecastOptions, FitOptions>(module, "ForecastOptions")
      .def(nb::init<>())
      .def_rw("lags", &ForecastOptions::lags)
      .def_rw("breaks", &ForecastOptions::breaks);
  nb::class_<Autoregression, FitSummary>(module, "Autoregression")
      .def_prop_ro("coef", as_array(&Autoregression::coef), kOwned)
      .def_ro("mean", &Autoregression::mean)
      .def_ro("recent", &Autoregression::recent);
  module.def(
      "autoregression",
      [](const Graphs& series, const ForecastOptions& options, const Callback& progress) {
        return autoregression(to_population(series), options, to_progress(progress));
      },
      WithoutGil());
  module.def(
      "forecast",
      [](const Graphs& terms, const std::vector<int>& lags, const Input<1>& coef, int steps) {
        return forecast(terms.views().at(0), std::span(terms.views()).subspan(1), lags,
                        as_span(coef), steps);
      },
      WithoutGil(), "From the mean followed by the recent graphs.");
  nb::class_<RollingOptions>(module, "RollingOptions")
      .def(nb::init<>())
      .def_rw("horizon", &RollingOptions::horizon)
      .def_rw("initial", &RollingOptions::initial)
      .def_rw("stride", &RollingOptions::stride);
  nb::class_<RollingForecast>(module, "RollingForecast")
      .def_prop_ro("times", as_array(&RollingForecast::times), kOwned)
      .def_prop_ro("distances", as_array(&RollingForecast::distances), kOwned)
      .def_prop_ro("last_distances", as_array(&RollingForecast::last_distances), kOwned)
      .def_prop_ro("mean_distances", as_array(&RollingForecast::mean_distances), kOwned);
  module.def(
      "rolling_forecast",
      [](const Graphs& series, const RollingOptions& rolling, const ForecastOptions& options,
         const Callback& progress) {
        return rolling_forecast(to_population(series), rolling, options, to_progress(progress));
      },
      WithoutGil());
}

void bind_equivariant(nb::module_& module) {
  nb::class_<EquivariantOptions, FitOptions>(module, "EquivariantOptions")
      .def(nb::init<>())
      .def_rw("ridge", &EquivariantOptions::ridge)
      .def_rw("sums", &EquivariantOptions::sums);
  auto map = nb::class_<EquivariantMap>(module, "EquivariantMap")
                 .def(nb::init<>())
                 .def_rw("input_layers", &EquivariantMap::input_layers)
                 .def_rw("sums", &EquivariantMap::sums)
                 .def_rw("directed", &EquivariantMap::directed);
  def_copy(map, "pair_coef", &EquivariantMap::pair_coef);
  def_copy(map, "node_coef", &EquivariantMap::node_coef);
  nb::class_<EquivariantResult, FitSummary>(module, "EquivariantResult")
      .def_ro("map", &EquivariantResult::map)
      .def_ro("variance", &EquivariantResult::variance)
      .def_ro("r2", &EquivariantResult::r2);
  module.def(
      "equivariant_regression",
      [](const Graphs& inputs, const Graphs& outputs, const EquivariantOptions& options,
         const Weights& weights, const Callback& progress) {
        return equivariant_regression(to_population(inputs), to_population(outputs), options,
                                      to_span(weights), to_progress(progress));
      },
      WithoutGil());
  module.def(
      "apply_map",
      [](const EquivariantMap& given, const Graphs& inputs) {
        return predict(given, to_population(inputs), to_progress(kNoCallback));
      },
      WithoutGil());
}

}  // namespace

void bind_population_models(nb::module_& module) {
  bind_generalized(module);
  bind_presence(module);
  bind_forecast(module);
  bind_equivariant(module);
}

}  // namespace graphmetry::bindings
