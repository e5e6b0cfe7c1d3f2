#pragma once

#include "common.hpp"
#include "graphmetry/population/population.hpp"

namespace graphmetry::bindings {

using Weights = std::optional<Input<1>>;

/// It borrows the graphs.
[[nodiscard]] Population to_population(const Graphs& graphs,
                                       Direction direction = Direction::detect);

[[nodiscard]] std::span<const double> to_span(const Weights& weights);

/// Of one length.
[[nodiscard]] Output<std::int64_t> stack(const std::vector<Permutation>& permutations);

/// A getter for a member that holds permutations.
template <class Class>
[[nodiscard]] auto as_stack(std::vector<Permutation> Class::*member) {
  return [member](const Class& self) { return stack(self.*member); };
}

}  // namespace graphmetry::bindings
