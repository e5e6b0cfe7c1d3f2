#include "signal/gaps.hpp"

#include <atomic>
#include <cmath>
#include <unordered_map>

#include "signal/graph_cache.hpp"
#include "signal/solver/laplacian_solver.hpp"

namespace graphmetry {
namespace {

struct Group {
  std::vector<bool> known;
  std::vector<Index> columns;
};

std::vector<Group> group_by_gaps(const ConstMatrixRef& values) {
  std::vector<std::vector<bool>> known(values.cols(), std::vector<bool>(values.rows()));
  for (Index node = 0; node < values.rows(); ++node) {
    for (Index c = 0; c < values.cols(); ++c) {
      if (!std::isnan(values(node, c))) known[c][node] = true;
    }
  }
  std::unordered_map<std::vector<bool>, std::size_t> number_of;
  std::vector<Group> groups;
  for (Index c = 0; c < values.cols(); ++c) {
    const auto [entry, is_new] = number_of.try_emplace(known[c], groups.size());
    if (is_new) groups.push_back({std::move(known[c]), {}});
    groups[entry->second].columns.push_back(c);
  }
  return groups;
}

bool fit_group(const Graph& graph, const Group& group, const GapModel& model,
               const SolveOptions& options, Monitor& monitor, Matrix& values) {
  const int n = graph.n_nodes();
  const Index count = std::ssize(group.columns);
  const Components& components = graph.components();
  const bool exact = std::isinf(model.fidelity);

  // Where constants cost nothing, the solver gets only the departures from each component's mean,
  // so that its tolerance is not spent on an offset.
  Matrix levels = Matrix::Zero(components.count, count);
  std::vector<int> readings(components.count);
  const bool centred =
      model.kind != Laplacian::normalized && !graph.is_signed() && model.epsilon == 0;
  for (int node = 0; node < n; ++node) {
    if (!group.known[node]) continue;
    const int component = components.labels[node];
    const double share = 1.0 / ++readings[component];
    for (Index c = 0; centred && c < count; ++c) {
      levels(component, c) += (values(node, group.columns[c]) - levels(component, c)) * share;
    }
  }

  LaplacianSystem equations{model.kind, std::vector<bool>(n), Vector::Constant(n, model.epsilon)};
  Matrix x = large_matrix(n, count);
  for (int node = 0; node < n; ++node) {
    const int component = components.labels[node];
    const bool known = group.known[node];
    equations.fixed[node] = (known && exact) || readings[component] == 0;
    if (known && !exact) equations.shift[node] += model.fidelity;
    const double weight = exact ? 1 : model.fidelity;
    for (Index c = 0; c < count; ++c) {
      x(node, c) = known ? weight * (values(node, group.columns[c]) - levels(component, c)) : 0;
    }
  }
  const bool converged = LaplacianSolver(graph, equations, count, options, monitor).solve(x);
  for (int node = 0; node < n; ++node) {
    if (equations.fixed[node]) continue;
    for (Index c = 0; c < count; ++c) {
      values(node, group.columns[c]) = x(node, c) + levels(components.labels[node], c);
    }
  }
  return converged;
}

}  // namespace

Solution fit_known_values(const Graph& graph, const ConstMatrixRef& values, const GapModel& model,
                          const SolveOptions& options, Monitor& monitor) {
  const std::vector<Group> groups = group_by_gaps(values);
  Solution solution{values};
  // Found once here, not by each thread.
  static_cast<void>(local_order(graph, monitor));
  static_cast<void>(graph.components());
  std::atomic<bool> converged = true;
  parallel_for(std::ssize(groups), monitor, [&](Index g) {
    if (!fit_group(graph, groups[g], model, options, monitor, solution.values)) converged = false;
    monitor.advance(std::ssize(groups[g].columns));
  });
  solution.converged = converged;
  return solution;
}

}  // namespace graphmetry
