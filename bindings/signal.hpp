#pragma once

#include <nanobind/stl/tuple.h>

#include "common.hpp"
#include "graphmetry/signal/solve_laplacian.hpp"

namespace graphmetry::bindings {

using Nodes = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class Array>
[[nodiscard]] auto copy_of(const Array& array) {
  Buffer<std::remove_const_t<typename Array::Scalar>> values(array.size());
  std::copy_n(array.data(), array.size(), values.begin());
  return values;
}

[[nodiscard]] inline auto from_solution(Solution solution) {
  return std::pair(from_matrix(std::move(solution.values)), solution.converged);
}

}  // namespace graphmetry::bindings
