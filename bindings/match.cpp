#include "graphmetry/match/match.hpp"

#include "common.hpp"
#include "graphmetry/match/geodesic.hpp"
#include "graphmetry/match/linear_assignment.hpp"
#include "graphmetry/match/pairwise_distances.hpp"
#include "graphmetry/match/quadratic_assignment.hpp"

namespace graphmetry::bindings {
namespace {

void bind_options(nb::module_& module) {
  nb::class_<MatchOptions>(module, "MatchOptions")
      .def(nb::init<>())
      .def_prop_rw(
          "matcher", [](const MatchOptions& options) { return name_of(options.matcher); },
          [](MatchOptions& options, std::string_view name) {
            options.matcher = matcher_from_name(name);
          })
      .def_rw("effort", &MatchOptions::effort)
      .def_rw("node_weight", &MatchOptions::node_weight)
      .def_rw("pad_to", &MatchOptions::pad_to)
      .def_rw("random_state", &MatchOptions::random_state);
  nb::class_<QuadraticAssignmentOptions, MatchOptions>(module, "QuadraticAssignmentOptions")
      .def(nb::init<>())
      .def_rw("maximize", &QuadraticAssignmentOptions::maximize);
  nb::class_<MatchConstraints>(module, "MatchConstraints")
      .def(nb::init<>())
      .def_rw("fixed", &MatchConstraints::fixed)
      .def_rw("start", &MatchConstraints::start);
}

void bind_results(nb::module_& module) {
  nb::class_<MatchResult>(module, "MatchResult")
      .def_ro("permutation", &MatchResult::permutation)
      .def_ro("distance", &MatchResult::distance)
      .def_ro("lower_bound", &MatchResult::lower_bound)
      .def_ro("optimal", &MatchResult::optimal)
      .def_ro("unmatched_a", &MatchResult::unmatched_a)
      .def_ro("unmatched_b", &MatchResult::unmatched_b);
  nb::class_<QuadraticAssignmentResult>(module, "QuadraticAssignmentResult")
      .def_ro("permutation", &QuadraticAssignmentResult::permutation)
      .def_ro("objective", &QuadraticAssignmentResult::objective)
      .def_ro("bound", &QuadraticAssignmentResult::bound)
      .def_ro("optimal", &QuadraticAssignmentResult::optimal);
  nb::class_<Geodesic>(module, "Geodesic").def_ro("match", &Geodesic::match).def("at", &point_at);
}

/// Binds a function of two graphs, each given as a set of one.
template <class Result, class Options>
void bind_pair_function(nb::module_& module, const char* name,
                        Result (*function)(const GraphView&, const GraphView&, const Options&,
                                           const MatchConstraints&, const Progress&)) {
  module.def(
      name,
      [function](const Graphs& a, const Graphs& b, const Options& options,
                 const MatchConstraints& constraints, const Callback& progress) {
        return function(a.views().at(0), b.views().at(0), options, constraints,
                        to_progress(progress));
      },
      nb::arg("a"), nb::arg("b"), nb::arg("options"), nb::arg("constraints"),
      nb::arg("progress").none(), WithoutGil());
}

Output<double> distances(const Graphs& rows, const Graphs* columns, const MatchOptions& options,
                         const Callback& progress) {
  Matrix result;
  {
    const nb::gil_scoped_release unlocked;
    result = columns == nullptr ? pairwise_distances(rows.views(), options, to_progress(progress))
                                : pairwise_distances(rows.views(), columns->views(), options,
                                                     to_progress(progress));
  }
  const std::initializer_list<Index> shape = {result.rows(), result.cols()};
  return to_numpy(std::move(result), shape);
}

void bind_linear_assignment(nb::module_& module) {
  const auto indices = [](std::vector<int> LinearAssignmentResult::* member) {
    return [member](const LinearAssignmentResult& self) {
      const std::vector<int>& values = self.*member;
      return to_numpy(std::vector<std::int64_t>(values.begin(), values.end()),
                      {std::ssize(values)});
    };
  };
  nb::class_<LinearAssignmentResult>(module, "LinearAssignmentResult")
      .def_prop_ro("rows", indices(&LinearAssignmentResult::rows), kOwned)
      .def_prop_ro("columns", indices(&LinearAssignmentResult::columns), kOwned)
      .def_prop_ro("prices", as_array(&LinearAssignmentResult::prices), kOwned)
      .def_ro("objective", &LinearAssignmentResult::objective);
  module.def(
      "linear_assignment",
      [](const Input<2>& cost, bool maximize, const std::optional<Input<1>>& prices) {
        LinearAssignmentOptions options{maximize};
        if (prices) options.prices.assign(prices->data(), prices->data() + prices->size());
        return linear_assignment(as_matrix(cost), options, to_progress(kNoCallback));
      },
      nb::arg("cost"), nb::arg("maximize"), nb::arg("prices").none(), WithoutGil());
}

}  // namespace

void bind_match(nb::module_& module) {
  bind_options(module);
  bind_results(module);
  bind_linear_assignment(module);
  bind_pair_function(module, "match", &match);
  bind_pair_function(module, "geodesic", &geodesic);
  bind_pair_function(module, "quadratic_assignment", &quadratic_assignment);
  module.def("distance_each",
             [](const Graphs& targets, const Graphs& graphs, const MatchOptions& options) {
               return from_vector(without_gil([&] {
                 std::vector<double> found;
                 for (const MatchResult& one : match_each(targets.views(), graphs.views(), options,
                                                          to_progress(kNoCallback)))
                   found.push_back(one.distance);
                 return found;
               }));
             });
  module.def(
      "match_each",
      [](const Graphs& targets, const Graphs& graphs, const MatchOptions& options,
         const Callback& progress) {
        return match_each(targets.views(), graphs.views(), options, to_progress(progress));
      },
      nb::arg("targets"), nb::arg("graphs"), nb::arg("options"), nb::arg("progress").none(),
      WithoutGil());
  module.def("pairwise_distances", &distances, nb::arg("rows"), nb::arg("columns").none(),
             nb::arg("options"), nb::arg("progress").none());
}

}  // namespace graphmetry::bindings
