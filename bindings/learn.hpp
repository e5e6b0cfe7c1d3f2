#pragma once

#include <nanobind/eigen/dense.h>

#include "graphmetry/learn/network.hpp"
#include "population.hpp"
#include "signal.hpp"

namespace graphmetry::bindings {

/// A member as a property that copies, so that Python can keep a model as plain values.
template <class Binding, class Class, class T>
void def_copy(Binding& binding, const char* name, T Class::* member) {
  binding.def_prop_rw(
      name, [member](const Class& self) -> T { return self.*member; },
      [member](Class& self, T value) { self.*member = std::move(value); }, kOwned);
}

[[nodiscard]] inline Choices<Activation> activations() {
  return {"activation", {"relu", "leaky_relu", "tanh", "identity"}};
}

}  // namespace graphmetry::bindings
