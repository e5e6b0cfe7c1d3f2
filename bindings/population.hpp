#pragma once

#include <nanobind/stl/variant.h>

#include "common.hpp"
#include "graphmetry/population/graph_regression.hpp"

namespace graphmetry::bindings {

using Weights = std::optional<Input<1>>;
using Names = std::vector<std::string>;

/// Shards that a Python function reaches: from the requests and two states to a state and replies.
class PythonShards final : public Shards {
 public:
  PythonShards(const Graphs& frame, std::vector<Index> counts, bool directed,
               double largest_magnitude, nb::callable ask);
  Answers ask(std::vector<Message> requests, const States& states, const States& earlier) override;

 private:
  nb::callable ask_;
};

using AnyGraphs = std::variant<const Graphs*, PythonShards*>;

/// It borrows the graphs.
[[nodiscard]] Population to_population(const Graphs& graphs,
                                       Direction direction = Direction::detect);

[[nodiscard]] std::span<const double> to_span(const Weights& weights);

template <class Fit>
[[nodiscard]] auto on_population(const AnyGraphs& graphs, const Fit& fit) {
  return graphs.index() == 0 ? fit(to_population(*std::get<0>(graphs))) : fit(*std::get<1>(graphs));
}

/// Binds a regression on covariates. One that takes no weights gets none.
template <class Options, class Fit>
void def_regression(nb::module_& module, const char* name, Fit fit) {
  module.def(
      name,
      [fit](const Input<2>& values, const Names& names, const Graphs& graphs,
            const Options& options, const Weights& weights, const Callback& progress) {
        const Covariates covariates{as_matrix(values), names};
        if constexpr (std::is_invocable_v<Fit, Covariates, Population, Options, Progress>) {
          require(!weights, "this model takes no sample_weight");
          return fit(covariates, to_population(graphs), options, to_progress(progress));
        } else {
          return fit(covariates, to_population(graphs), options, to_span(weights),
                     to_progress(progress));
        }
      },
      WithoutGil());
}

/// Of one length.
[[nodiscard]] Output<std::int64_t> stack(const std::vector<Permutation>& permutations);

/// A getter for a member that holds permutations.
template <class Class>
[[nodiscard]] auto as_stack(std::vector<Permutation> Class::* member) {
  return [member](const Class& self) { return stack(self.*member); };
}

}  // namespace graphmetry::bindings
