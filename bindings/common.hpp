#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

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

/// A getter that copies a member vector into a NumPy array.
template <class Class>
[[nodiscard]] auto as_array(std::vector<double> Class::*member) {
  return [member](const Class& self) { return to_numpy(self.*member, {std::ssize(self.*member)}); };
}

[[nodiscard]] inline Eigen::Map<const Matrix> as_matrix(const Input<2>& array) {
  return {array.data(), static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1))};
}

/// Checks for Ctrl-C and calls `callback`, which must outlive the result, with the GIL held.
[[nodiscard]] Progress to_progress(const Callback& callback);

/// For functions that touch no Python object, other than through `to_progress`.
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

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
  [[nodiscard]] std::string name(std::size_t graph) const {
    return graph < names_.size() ? names_[graph] : "";
  }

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
void bind_match(nb::module_& module);
void bind_population(nb::module_& module);
void bind_signal_graphs(nb::module_& module);
void bind_signal_solves(nb::module_& module);
void bind_signal_spectra(nb::module_& module);

}  // namespace graphmetry::bindings
