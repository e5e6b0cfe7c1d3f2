#pragma once

#include <nanobind/stl/tuple.h>

#include <algorithm>
#include <span>

#include "common.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry::bindings {

using Nodes = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Array>
[[nodiscard]] auto as_span(const Array& array) {
  return std::span(array.data(), array.size());
}

template <class T>
[[nodiscard]] Output<T> from_matrix(MatrixOf<T> matrix) {
  const Index rows = matrix.rows();
  const Index columns = matrix.cols();
  return to_numpy(std::move(matrix), {rows, columns});
}

template <class Container>
[[nodiscard]] auto from_vector(Container values) {
  const Index size = std::ssize(values);
  return to_numpy(std::move(values), {size});
}

[[nodiscard]] inline auto from_solution(Solution solution) {
  return std::pair(from_matrix(std::move(solution.values)), solution.converged);
}

/// For `to_progress`, where a call only has to notice Ctrl-C.
inline const Callback kNoCallback;

/// For a call whose result still has to become Python objects.
template <class Work>
[[nodiscard]] decltype(auto) without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

/// The names of an enumeration's values, in their order.
template <class Enum>
struct Choices {
  const char* option;
  std::vector<std::string_view> names;

  [[nodiscard]] std::string_view name(Enum value) const { return names[static_cast<int>(value)]; }

  [[nodiscard]] Enum value(std::string_view given) const {
    const auto found = std::ranges::find(names, given);
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    std::string listed;
    for (const std::string_view name : names)
      listed += concat(listed.empty() ? "" : ", ", '"', name, '"');
    reject(option, " must be one of ", listed, "; got \"", given, '"');
  }

  /// Makes a member of an options struct a property that holds the name.
  template <class Binding, class Options>
  void bind(Binding& binding, Enum Options::*member) const {
    binding.def_prop_rw(
        option, [*this, member](const Options& self) { return name(self.*member); },
        [*this, member](Options& self, std::string_view given) { self.*member = value(given); });
  }
};

}  // namespace graphmetry::bindings
