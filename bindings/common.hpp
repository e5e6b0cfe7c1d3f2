#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/progress.hpp"
#include "graphmetry/match/graph_array.hpp"

namespace graphmetry::bindings {

namespace nb = nanobind;

template <std::size_t kDimensions>
using Input = nb::ndarray<const double, nb::ndim<kDimensions>, nb::c_contig, nb::device::cpu>;
template <class T>
using Output = nb::ndarray<nb::numpy, T>;
using Callback = std::optional<nb::typed<nb::callable, void(std::string, Index, Index)>>;

/// A NumPy array that takes over a container.
template <class Container>
[[nodiscard]] auto to_numpy(Container values, std::initializer_list<Index> shape) {
  const std::vector<std::size_t> sizes(shape.begin(), shape.end());
  auto* owned = new Container(std::move(values));
  const nb::capsule owner(owned, [](void* data) noexcept { delete static_cast<Container*>(data); });
  return Output<typename Container::value_type>(owned->data(), sizes.size(), sizes.data(), owner);
}

/// For a property that makes a new array, which then must not be tied to its object.
inline constexpr auto kOwned = nb::rv_policy::move;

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

/// A getter that copies a member vector or matrix into a NumPy array.
template <class Class, class T>
[[nodiscard]] auto as_array(std::vector<T> Class::* member) {
  return [member](const Class& self) { return from_vector(self.*member); };
}
template <class Class>
[[nodiscard]] auto as_array(Matrix Class::* member) {
  return [member](const Class& self) { return from_matrix(self.*member); };
}

/// The same for one field of a member's rows.
template <class Class, class Row, class T>
[[nodiscard]] auto as_column(std::vector<Row> Class::* rows, T Row::* field) {
  return [rows, field](const Class& self) {
    std::vector<T> column;
    for (const Row& row : self.*rows) column.push_back(row.*field);
    return from_vector(std::move(column));
  };
}

[[nodiscard]] inline Eigen::Map<const Matrix> as_matrix(const Input<2>& array) {
  return {array.data(), static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1))};
}

[[nodiscard]] inline Vector to_vector(const Input<1>& array) {
  return Vector::Map(array.data(), static_cast<Index>(array.size()));
}

/// Checks for Ctrl-C and calls `callback`, which must outlive the result, with the GIL held.
[[nodiscard]] Progress to_progress(const Callback& callback);

/// For functions that touch no Python object, other than through `to_progress`.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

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

  [[nodiscard]] std::string_view name(Enum value) const { return names[std::to_underlying(value)]; }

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
  void bind(Binding& binding, Enum Options::* member) const {
    binding.def_prop_rw(
        option, [*this, member](const Options& self) { return name(self.*member); },
        [*this, member](Options& self, std::string_view given) { self.*member = value(given); });
  }
};

/// Unchecked views of NumPy arrays, which it keeps alive.
class Graphs {
 public:
  /// Each array is a stack of graphs of one size. The other lists are empty, or go with `edges`:
  /// the attributes stack by stack, and the roles and names graph by graph.
  Graphs(std::vector<Input<4>> edges, std::vector<Input<3>> node_attributes,
         std::vector<std::vector<int>> roles, std::vector<std::vector<std::string>> node_names,
         std::vector<std::string> names);
  Graphs(const Graphs&) = delete;
  Graphs& operator=(const Graphs&) = delete;
  ~Graphs() = default;

  [[nodiscard]] const std::vector<GraphView>& views() const { return views_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<Input<4>> edges_;
  std::vector<Input<3>> node_attributes_;
  std::vector<std::vector<int>> roles_;
  std::vector<std::vector<std::string>> node_names_;
  std::vector<std::string> names_;
  std::vector<GraphView> views_;
};

void bind_core(nb::module_& module);
void bind_graphs(nb::module_& module);
void bind_learn_kernels(nb::module_& module);
void bind_learn_networks(nb::module_& module);
void bind_match(nb::module_& module);
void bind_population(nb::module_& module);
void bind_population_curves(nb::module_& module);
void bind_population_models(nb::module_& module);
void bind_shards(nb::module_& module);
void bind_population_inference(nb::module_& module);
void bind_population_structure(nb::module_& module);
void bind_signal_graphs(nb::module_& module);
void bind_signal_reductions(nb::module_& module);
void bind_signal_sampling(nb::module_& module);
void bind_signal_solves(nb::module_& module);
void bind_signal_spectra(nb::module_& module);

}  // namespace graphmetry::bindings
