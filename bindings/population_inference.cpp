#include "graphmetry/population/bootstrap.hpp"
#include "graphmetry/population/conformal_set.hpp"
#include "graphmetry/population/cross_validate.hpp"
#include "graphmetry/population/permutation_test.hpp"
#include "population.hpp"

namespace graphmetry::bindings {
namespace {

void bind_tests(nb::module_& module) {
  nb::class_<PermutationTestOptions, FitOptions>(module, "PermutationTestOptions")
      .def(nb::init<>())
      .def_rw("n_permutations", &PermutationTestOptions::n_permutations);
  nb::class_<Conditions>(module, "Conditions")
      .def("__init__", [](Conditions* self, const Input<2>& nuisance, const Names& names,
                          const std::vector<int>& blocks) {
        new (self) Conditions{{as_matrix(nuisance), names}, blocks};
      });
  using Result = PermutationTestResult;
  nb::class_<Result>(module, "PermutationTestResult")
      .def_ro("pvalue", &Result::pvalue)
      .def_ro("statistic", &Result::statistic)
      .def_ro("r2", &Result::r2)
      .def_ro("entry_pvalues", &Result::entry_pvalues)
      .def_ro("entry_r2", &Result::entry_r2)
      .def_ro("effects", &Result::effects)
      .def_ro("mean", &Result::mean)
      .def_ro("group_means", &Result::group_means)
      .def_prop_ro("permutations", as_stack(&Result::permutations), kOwned)
      .def_ro("n_permutations", &Result::n_permutations)
      .def_ro("exact", &Result::exact)
      .def_ro("converged", &Result::converged);
  module.def(
      "group_test",
      [](const Graphs& graphs, const std::vector<int>& groups,
         const PermutationTestOptions& options, const Conditions& conditions,
         const Callback& progress) {
        return group_test(to_population(graphs), groups, options, conditions,
                          to_progress(progress));
      },
      nb::arg("graphs"), nb::arg("groups"), nb::arg("options"), nb::arg("conditions"),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "covariate_test",
      [](const Input<2>& covariates, const Names& names, const Graphs& graphs,
         const PermutationTestOptions& options, const Conditions& conditions,
         const Callback& progress) {
        return covariate_test({as_matrix(covariates), names}, to_population(graphs), options,
                              conditions, to_progress(progress));
      },
      nb::arg("covariates"), nb::arg("names"), nb::arg("graphs"), nb::arg("options"),
      nb::arg("conditions"), nb::arg("progress").none(), WithoutGil());
}

void bind_conformal(nb::module_& module) {
  nb::class_<ConformalOptions>(module, "ConformalOptions")
      .def(nb::init<>())
      .def_rw("alpha", &ConformalOptions::alpha)
      .def_rw("modulated", &ConformalOptions::modulated)
      .def_rw("calibration_size", &ConformalOptions::calibration_size);
  nb::class_<Split>(module, "Split")
      .def_ro("training", &Split::training)
      .def_ro("calibration", &Split::calibration);
  nb::class_<ConformalSet>(module, "ConformalSet")
      .def("__init__",
           [](ConformalSet* self, const Graphs& spread, const std::vector<double>& floors,
              const std::vector<double>& scores, double threshold) {
             new (self) ConformalSet{copy_of(spread.views().at(0)), floors, scores, threshold};
           })
      .def_ro("spread", &ConformalSet::spread)
      .def_prop_ro("floors", as_array(&ConformalSet::floors), kOwned)
      .def_prop_ro("scores", as_array(&ConformalSet::scores), kOwned)
      .def_ro("threshold", &ConformalSet::threshold)
      .def_ro("needed", &ConformalSet::needed);
  nb::class_<Conformity>(module, "Conformity")
      .def_prop_ro("scores", as_array(&Conformity::scores), kOwned)
      .def_prop_ro("pvalues", as_array(&Conformity::pvalues), kOwned)
      .def_ro("permutations", &Conformity::permutations)
      .def_prop_ro("graphs", as_column(&Conformity::outside, &Excess::graph), kOwned)
      .def_prop_ro("sources", as_column(&Conformity::outside, &Excess::source), kOwned)
      .def_prop_ro("targets", as_column(&Conformity::outside, &Excess::target), kOwned)
      .def_prop_ro("channels", as_column(&Conformity::outside, &Excess::channel), kOwned)
      .def_prop_ro("values", as_column(&Conformity::outside, &Excess::value), kOwned)
      .def_prop_ro("lower", as_column(&Conformity::outside, &Excess::lower), kOwned)
      .def_prop_ro("upper", as_column(&Conformity::outside, &Excess::upper), kOwned);

  module.def("conformal_split",
             [](Index graphs, const ConformalOptions& options, std::uint64_t random_state,
                const Input<2>& design, const Names& names) {
               return conformal_split(graphs, options, random_state, {as_matrix(design), names});
             });
  module.def(
      "conformal_set",
      [](const Graphs& centers, const Graphs& graphs, const Split& split,
         const ConformalOptions& options, const MatchOptions& match, const Callback& progress) {
        return conformal_set(centers.views(), to_population(graphs), split, options, match,
                             to_progress(progress));
      },
      nb::arg("centers"), nb::arg("graphs"), nb::arg("split"), nb::arg("options"), nb::arg("match"),
      nb::arg("progress").none(), WithoutGil());
  module.def(
      "conformity",
      [](const Graphs& centers, const Graphs& graphs, const ConformalSet& set,
         const MatchOptions& match, bool list_outside) {
        return conformity(set, centers.views(), to_population(graphs), match, list_outside,
                          to_progress(kNoCallback));
      },
      WithoutGil());
}

void bind_cross_validation(nb::module_& module) {
  nb::class_<CrossValidationOptions>(module, "CrossValidationOptions")
      .def(nb::init<>())
      .def_rw("n_folds", &CrossValidationOptions::n_folds)
      .def_rw("blocks", &CrossValidationOptions::blocks);
  using Result = CrossValidationResult;
  nb::class_<Result>(module, "CrossValidationResult")
      .def_prop_ro("folds", as_array(&Result::folds), kOwned)
      .def_prop_ro("distances", as_array(&Result::distances), kOwned)
      .def_prop_ro("baseline_distances", as_array(&Result::baseline_distances), kOwned)
      .def_ro("loss", &Result::loss)
      .def_ro("baseline_loss", &Result::baseline_loss)
      .def_ro("r2", &Result::r2)
      .def_ro("r2_error", &Result::r2_error)
      .def_ro("converged", &Result::converged);
  module.def(
      "cross_validate_regression",
      [](const Input<2>& covariates, const Names& names, const Graphs& graphs,
         const CrossValidationOptions& options, const GraphRegressionOptions& fit,
         const Callback& progress) {
        return cross_validate(Covariates{as_matrix(covariates), names}, to_population(graphs),
                              options, fit, to_progress(progress));
      },
      nb::arg("covariates"), nb::arg("names"), nb::arg("graphs"), nb::arg("options"),
      nb::arg("fit"), nb::arg("progress").none(), WithoutGil());
  using Indices = std::vector<Index>;
  module.def(
      "cross_validate",
      [](const nb::typed<nb::callable, Graphs(Indices, Indices)>& predict, const Graphs& graphs,
         const CrossValidationOptions& options, const FitOptions& fit, const Input<2>& design,
         const Callback& progress) {
        const Predictor predictor = [&](const Indices& training, const Indices& held_out) {
          const nb::gil_scoped_acquire gil;
          const nb::object predicted = predict(training, held_out);
          std::vector<GraphArray> copies;
          for (const GraphView& view : nb::cast<const Graphs&>(predicted).views())
            copies.push_back(copy_of(view));
          return copies;
        };
        return cross_validate(predictor, to_population(graphs), options, fit, as_matrix(design),
                              to_progress(progress));
      },
      nb::arg("predict"), nb::arg("graphs"), nb::arg("options"), nb::arg("fit"), nb::arg("design"),
      nb::arg("progress").none(), WithoutGil());
}

void bind_bootstrap(nb::module_& module) {
  nb::class_<BootstrapOptions>(module, "BootstrapOptions")
      .def(nb::init<>())
      .def_rw("n_resamples", &BootstrapOptions::n_resamples)
      .def_rw("level", &BootstrapOptions::level)
      .def_rw("blocks", &BootstrapOptions::blocks);
  using Result = BootstrapResult;
  nb::class_<Result>(module, "BootstrapResult")
      .def_ro("estimate", &Result::estimate)
      .def_ro("std", &Result::std)
      .def_ro("lower", &Result::lower)
      .def_ro("upper", &Result::upper)
      .def_prop_ro("effective_size", as_array(&Result::effective_size), kOwned)
      .def_prop_ro("relative_error", as_array(&Result::relative_error), kOwned)
      .def_prop_ro("distances", as_array(&Result::distances), kOwned)
      .def_prop_ro("permutations", as_stack(&Result::permutations), kOwned)
      .def_ro("converged", &Result::converged);
  module.def(
      "bootstrap",
      [](const Input<2>& covariates, const Names& names, const Graphs& graphs,
         const BootstrapOptions& options, const GraphRegressionOptions& fit,
         const Weights& sample_weight, const Callback& progress) {
        return bootstrap({as_matrix(covariates), names}, to_population(graphs), options, fit,
                         to_span(sample_weight), to_progress(progress));
      },
      nb::arg("covariates"), nb::arg("names"), nb::arg("graphs"), nb::arg("options"),
      nb::arg("fit"), nb::arg("sample_weight").none(), nb::arg("progress").none(), WithoutGil());
}

}  // namespace

void bind_population_inference(nb::module_& module) {
  bind_tests(module);
  bind_conformal(module);
  bind_cross_validation(module);
  bind_bootstrap(module);
}

}  // namespace graphmetry::bindings
