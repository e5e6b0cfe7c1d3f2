#include "population/equivariant_terms.hpp"

#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"

namespace graphmetry {
namespace {

using Strided = Eigen::Map<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// Of the first `nodes`, without the loops.
Matrix layer_of(const GraphView& graph, Index layer, Index nodes) {
  const GraphShape shape = graph.shape;
  Matrix copy = Strided(graph.edges + layer, nodes, nodes,
                        {Index{shape.nodes} * shape.edge_dim, shape.edge_dim});
  copy.diagonal().setZero();
  return copy;
}

}  // namespace

EquivariantTerms::EquivariantTerms(const GraphView& graph, bool sums)
    : graph_(graph),
      nodes_(graph.shape.nodes, 1 + 5 * graph.shape.edge_dim + 2 * graph.shape.node_dim) {
  const Index n = graph.shape.nodes;
  const double others = sums ? 1 : static_cast<double>(std::max<Index>(1, n - 1));
  const double all = sums ? 1 : static_cast<double>(std::max<Index>(1, n));
  Index column = 0;
  const auto add_own = [&](const Vector& values) {
    pairs_.insert(pairs_.end(), {{Source::first_node, column}, {Source::second_node, column}});
    nodes_.col(column++) = values;
  };
  const auto add_shared = [&](double value) {
    pairs_.push_back({Source::first_node, column});
    nodes_.col(column++).setConstant(value);
  };
  add_shared(1);
  for (Index layer = 0; layer < graph.shape.edge_dim; ++layer) {
    const Matrix edges = layer_of(graph, layer, n);
    const Vector loops = Vector::NullaryExpr(n, [&](Index i) { return graph.edge(i, i)[layer]; });
    pairs_.insert(pairs_.end(), {{Source::entry, layer}, {Source::mirror, layer}});
    add_own(edges.rowwise().sum() / others);
    add_own(edges.colwise().sum() / others);
    add_own(loops);
    add_shared(edges.sum() / others / all);
    add_shared(loops.sum() / all);
  }
  for (Index attribute = 0; attribute < graph.shape.node_dim; ++attribute) {
    const Vector values = Vector::NullaryExpr(n, [&](Index i) { return graph.node(i)[attribute]; });
    add_own(values);
    add_shared(values.sum() / all);
  }
}

Matrix EquivariantTerms::pair_gram(const Eigen::RowVectorXd& shift) const {
  const Index n = nodes_.rows();
  const Index count = std::ssize(pairs_);
  Matrix gram = Matrix::Zero(count, count);
  Matrix terms(n, count);
  for (Index i = 0; i < n; ++i) {
    for (Index t = 0; t < count; ++t) {
      const Term term = pairs_[t];
      for (Index j = 0; j < n; ++j) {
        terms(j, t) = term.source == Source::entry ? graph_.edge(i, j)[term.column]
                      : term.source == Source::mirror
                          ? graph_.edge(j, i)[term.column]
                          : nodes_(term.source == Source::first_node ? i : j, term.column);
      }
    }
    terms.rowwise() -= shift;
    terms.row(i).setZero();
    add_transposed_product(terms, terms, gram);
  }
  return gram;
}

Matrix EquivariantTerms::pair_products(const GraphView& output) const {
  const Index n = nodes_.rows();
  Matrix products(std::ssize(pairs_), output.shape.edge_dim);
  for (Index out = 0; out < products.cols(); ++out) {
    const Matrix edges = layer_of(output, out, n);
    const Vector by_first = nodes_.transpose() * edges.rowwise().sum();
    const Vector by_second = nodes_.transpose() * edges.colwise().sum().transpose();
    Matrix own;
    for (Index t = 0; t < products.rows(); ++t) {
      const Term term = pairs_[t];
      if (term.source == Source::entry) own = layer_of(graph_, term.column, n);
      products(t, out) =
          term.source == Source::entry ? own.cwiseProduct(edges).sum()
          : term.source == Source::mirror
              ? own.transpose().cwiseProduct(edges).sum()
              : (term.source == Source::first_node ? by_first : by_second)[term.column];
    }
  }
  return products;
}

void EquivariantTerms::write_prediction(const EquivariantMap& map, GraphShape shape,
                                        double* row) const {
  const Index n = nodes_.rows();
  const Matrix on_nodes = nodes_ * map.node_coef;
  for (Index out = 0; out < shape.edge_dim; ++out) {
    Matrix edges = Matrix::Zero(n, n);
    Vector first = Vector::Zero(n);
    Vector second = Vector::Zero(n);
    Matrix own;
    for (Index t = 0; t < std::ssize(pairs_); ++t) {
      const Term term = pairs_[t];
      const double coef = map.pair_coef(t, out);
      if (term.source == Source::entry) {
        edges += coef * (own = layer_of(graph_, term.column, n));
      } else if (term.source == Source::mirror) {
        edges += coef * own.transpose();
      } else {
        (term.source == Source::first_node ? first : second) += coef * nodes_.col(term.column);
      }
    }
    edges = (edges.colwise() + first).rowwise() + second.transpose();
    if (!map.directed) edges = ((edges + edges.transpose()) / 2).eval();
    edges.diagonal() = on_nodes.col(out);
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < n; ++j) row[(i * shape.nodes + j) * shape.edge_dim + out] = edges(i, j);
    }
  }
  Matrix::Map(row + shape.edge_values(), n, shape.node_dim) = on_nodes.rightCols(shape.node_dim);
}

std::vector<GraphArray> predict(const EquivariantMap& map, const Population& inputs,
                                const Progress& progress) {
  std::vector<GraphArray> outputs(inputs.size());
  Monitor monitor(progress);
  parallel_for(inputs.size(), monitor, [&](Index g) {
    const GraphShape shape = inputs[g].shape;
    const EquivariantTerms terms(inputs[g], map.sums);
    require(shape.edge_dim == map.input_layers && terms.of_nodes().cols() == map.node_coef.rows() &&
                EquivariantTerms::count_for_pairs(shape) == map.pair_coef.rows() &&
                map.node_coef.cols() >= map.pair_coef.cols(),
            "the inputs have ", shape.edge_dim, " layers and ", shape.node_dim,
            " node attributes, but those of the fit had ", map.input_layers, " and ",
            (map.node_coef.rows() - 1 - Index{5} * map.input_layers) / 2);
    const auto layers = static_cast<int>(map.pair_coef.cols());
    GraphArray& output = outputs[g] =
        GraphArray({shape.nodes, layers, static_cast<int>(map.node_coef.cols()) - layers});
    terms.write_prediction(map, output.shape, output.values.data());
    output.node_names.assign_range(inputs[g].node_names);
  });
  return outputs;
}

}  // namespace graphmetry
