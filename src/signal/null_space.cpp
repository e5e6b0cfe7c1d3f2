#include "signal/null_space.hpp"

#include <cmath>

#include "core/median.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

/// Gives the nodes signs that agree with all edges, and returns the components where none do.
std::vector<bool> find_conflicts(const Graph& graph, Vector& entries) {
  const SparseMatrix& weights = graph.weights();
  const Components& components = graph.components();
  std::vector<bool> conflicts(components.count);
  if (!graph.is_signed()) return conflicts;
  Monitor monitor;
  std::vector<std::uint8_t> marked(graph.n_nodes());
  std::vector<int> queue;
  for (int root = 0; root < graph.n_nodes(); ++root) {
    if (marked[root] != 0) continue;
    breadth_first(weights, root, marked, queue, monitor, [&](int node, int e) {
      entries[weights.columns[e]] = weights.values[e] > 0 ? entries[node] : -entries[node];
    });
  }
  for (int node = 0; node < graph.n_nodes(); ++node) {
    weights.for_row(node, [&](int other, double weight) {
      if (weight * entries[node] * entries[other] < 0) conflicts[components.labels[node]] = true;
    });
  }
  return conflicts;
}

}  // namespace

Vector node_scales(const Graph& graph, Laplacian kind) {
  if (kind != Laplacian::normalized) return Vector::Ones(graph.n_nodes());
  return graph.degrees().unaryExpr(
      [](double degree) { return degree > 0 ? std::sqrt(degree) : 1; });
}

double typical_degree(const Graph& graph) {
  std::vector<double> degrees;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    double degree = 0;
    graph.weights().for_row(
        node, [&](int other, double weight) { degree += other == node ? 0 : std::abs(weight); });
    if (degree > 0) degrees.push_back(degree);
  }
  return degrees.empty() ? 1 : median(std::move(degrees));
}

NullSpace::NullSpace(const Graph& graph)
    : vector_of_(graph.n_nodes()), entries_(node_scales(graph, graph.options().laplacian)) {
  graph.require_laplacian();
  const Components& components = graph.components();
  const std::vector<bool> conflicts = find_conflicts(graph, entries_);
  std::vector<int> numbers(components.count);
  for (int c = 0; c < components.count; ++c) numbers[c] = conflicts[c] ? -1 : dimension_++;
  std::vector<double> squares(components.count);
  for (int node = 0; node < graph.n_nodes(); ++node) {
    vector_of_[node] = numbers[components.labels[node]];
    squares[components.labels[node]] += entries_[node] * entries_[node];
  }
  for (int node = 0; node < graph.n_nodes(); ++node) {
    entries_[node] /= std::sqrt(squares[components.labels[node]]);
  }
}

Matrix NullSpace::basis(Index count) const {
  Matrix vectors = Matrix::Zero(entries_.size(), count);
  for (Index node = 0; node < entries_.size(); ++node) {
    const int vector = vector_of_[node];
    if (vector >= 0 && vector < count) vectors(node, vector) = entries_[node];
  }
  return vectors;
}

Matrix NullSpace::project(const ConstMatrixRef& signals) const {
  Matrix coefficients = Matrix::Zero(dimension_, signals.cols());
  for (Index node = 0; node < signals.rows(); ++node) {
    if (vector_of_[node] >= 0)
      coefficients.row(vector_of_[node]) += entries_[node] * signals.row(node);
  }
  Matrix part = Matrix::Zero(signals.rows(), signals.cols());
  for (Index node = 0; node < signals.rows(); ++node) {
    if (vector_of_[node] >= 0) part.row(node) = entries_[node] * coefficients.row(vector_of_[node]);
  }
  return part;
}

}  // namespace graphmetry
