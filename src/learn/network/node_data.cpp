#include "learn/network/node_data.hpp"

#include <cmath>
#include <numeric>

#include "core/merge_rows.hpp"
#include "graphmetry/core/error.hpp"
#include "learn/network/feature_scaling.hpp"

namespace graphmetry {
namespace {

/// A row for each entry.
Eigen::Map<const Matrix> attributes_of(const Edges& edges, Layer layer) {
  if (layer == Layer::mpnn && edges.attributes.cols() > 0)
    return {edges.attributes.data(), edges.attributes.rows(), edges.attributes.cols()};
  return {edges.weights.values.data(), edges.weights.entries(), 1};
}

/// Counts and weights, which do not depend on the nodes' order. Both directions count.
Matrix degree_features(const Edges& edges, double scale) {
  Matrix degrees = Matrix::Zero(edges.weights.rows(), 2);
  for (int node = 0; node < degrees.rows(); ++node) {
    edges.weights.for_row(node, [&](int other, double weight) {
      const Eigen::RowVector2d half(0.5, std::abs(weight) * scale / 2);
      degrees.row(node) += half;
      degrees.row(other) += half;
    });
  }
  return degrees.array().log1p();
}

/// D^(-1/2) (W + loop I) D^(-1/2), times `sign`.
SparseMatrix normalized_weights(const SparseMatrix& weights, double scale, double loop,
                                double sign) {
  Vector roots(weights.rows());
  for (int node = 0; node < weights.rows(); ++node) {
    double degree = loop;
    weights.for_row(node,
                    [&](int /*other*/, double weight) { degree += std::abs(weight) * scale; });
    roots[node] = degree > 0 ? 1 / std::sqrt(degree) : 0;
  }
  SparseMatrix matrix;
  matrix.columns.reserve(weights.entries() + weights.rows());
  matrix.values.reserve(weights.entries() + weights.rows());
  for (int node = 0; node < weights.rows(); ++node) {
    if (loop > 0) matrix.push(node, sign * loop * roots[node] * roots[node]);
    weights.for_row(node, [&](int other, double weight) {
      matrix.push(other, sign * weight * scale * roots[node] * roots[other]);
    });
    matrix.end_row();
  }
  return matrix;
}

Links message_links(const Edges& edges, const InputScaling& scaling, Monitor& monitor) {
  const auto attributes = attributes_of(edges, Layer::mpnn);
  Links links{{}, attributes.cols() * (scaling.directed ? 2 : 1)};
  links.features.reserve(attributes.rows() * links.edge_dim);
  const auto add_features = [&](Index entry) {
    for (Index c = 0; c < attributes.cols(); ++c)
      links.features.push_back(
          entry < 0 ? 0 : static_cast<float>(attributes(entry, c) * scaling.edge_scales[c + 1]));
  };
  if (!scaling.directed) {
    links.matrix = edges.weights;
    for (Index entry = 0; entry < attributes.rows(); ++entry) add_features(entry);
    return links;
  }
  SparseMatrix outgoing = edges.weights;
  std::ranges::iota(outgoing.values, 1);
  const SparseMatrix incoming = transposed(outgoing, monitor);
  for (int node = 0; node < outgoing.rows(); ++node) {
    merge_rows(incoming, node, outgoing, node, [&](int other, double in, double out) {
      links.matrix.push(other, 1);
      add_features(static_cast<Index>(in) - 1);
      add_features(static_cast<Index>(out) - 1);
    });
    links.matrix.end_row();
  }
  return links;
}

double inverse_size(const ConstMatrixRef& column) {
  const auto count = static_cast<double>((column.array() != 0).count());
  const double largest = count > 0 ? column.cwiseAbs().maxCoeff() : 0;
  return largest > 1e-300 ? std::sqrt(count) / (column / largest).norm() / largest : 0;
}

Index edge_scale_count(const Edges& edges, Layer layer) {
  return layer == Layer::mpnn ? 1 + attributes_of(edges, layer).cols() : 1;
}

}  // namespace

InputScaling fit_scaling(const Edges& edges, const Features& features,
                         const NetworkOptions& options, Monitor& monitor) {
  InputScaling scaling;
  scaling.directed = edges.directed;
  scaling.neighbors = std::max(
      1.0, static_cast<double>(edges.weights.entries()) / std::max(1, edges.weights.rows()));
  scaling.edge_scales.resize(edge_scale_count(edges, options.layer));
  scaling.edge_scales[0] = inverse_size(attributes_of(edges, Layer::gcn));
  for (Index c = 1; c < scaling.edge_scales.size(); ++c)
    scaling.edge_scales[c] = inverse_size(attributes_of(edges, options.layer).middleCols(c - 1, 1));
  scaling.from_degrees = features.columns() == 0;
  const Matrix degrees =
      scaling.from_degrees ? degree_features(edges, scaling.edge_scales[0]) : Matrix();
  const Features made(degrees);
  fit_feature_scaling(scaling.from_degrees ? made : features, options, scaling, monitor);
  return scaling;
}

NodeData node_data(const Edges& edges, const Features& features, const Network& network,
                   Monitor& monitor) {
  const InputScaling& scaling = network.scaling;
  const Layer layer = network.options.layer;
  require(
      !edges.directed || layer == Layer::dense || layer == Layer::mpnn,
      R"(the edges are directed, which only the layer "mpnn" takes; choose it, or symmetrize them)");
  require(!edges.directed || layer == Layer::dense || scaling.directed,
          "the edges are directed, but the network was trained on undirected ones");
  require(scaling.edge_scales.size() == edge_scale_count(edges, layer),
          "the network was trained on ", scaling.edge_scales.size() - 1,
          " values for each edge; got ", edge_scale_count(edges, layer) - 1);
  require(scaling.from_degrees == (features.columns() == 0), "the network was trained ",
          scaling.from_degrees ? "without" : "with", " features of the nodes");
  const Matrix degrees =
      scaling.from_degrees ? degree_features(edges, scaling.edge_scales[0]) : Matrix();
  const Features made(degrees);
  NodeData data{scaled_features(scaling.from_degrees ? made : features, scaling, monitor)};
  if (layer == Layer::mpnn) {
    data.links = message_links(edges, scaling, monitor);
  } else if (layer != Layer::dense) {
    const bool gcn = layer == Layer::gcn;
    data.links.matrix =
        normalized_weights(edges.weights, scaling.edge_scales[0], gcn ? 1 : 0, gcn ? 1 : -1);
  }
  return data;
}

}  // namespace graphmetry
