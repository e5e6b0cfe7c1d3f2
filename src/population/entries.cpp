#include "population/entries.hpp"

#include <algorithm>

#include "core/blocks.hpp"

namespace graphmetry {

Entries::Entries(GraphShape shape, bool directed, double node_weight) : shape_(shape) {
  const Index n = shape.nodes;
  places_.reserve((directed ? n * n : n * (n + 1) / 2) * shape.edge_dim + shape.node_values());
  for (Index i = 0; i < n; ++i) {
    for (Index j = directed ? 0 : i; j < n; ++j) {
      for (Index layer = 0; layer < shape.edge_dim; ++layer) {
        const Index place = (i * n + j) * shape.edge_dim + layer;
        places_.push_back({place, directed ? place : (j * n + i) * shape.edge_dim + layer});
      }
    }
  }
  for (Index place = shape.edge_values(); place < shape.values(); ++place) {
    places_.push_back({place, place});
  }
  weights_.resize(size());
  for (Index e = 0; e < size(); ++e) weights_[e] = places_[e].first == places_[e].mirror ? 1 : 2;
  weights_.tail(shape.node_values()).setConstant(node_weight);
}

Matrix Entries::gather(const AlignedSample& sample) const {
  // As many graphs at once as fill a cache line of the result.
  constexpr Index kGraphs = 8;
  Matrix columns = large_matrix(size(), sample.size());
  std::vector<Matrix> scratch(num_threads());
  parallel_for(count_blocks(sample.size(), kGraphs), static_cast<int>(scratch.size()),
               sample.monitor(), [&](Index block, int worker) {
                 const Index first = block * kGraphs;
                 const Index count = std::min(kGraphs, sample.size() - first);
                 Matrix& rows = scratch[worker];
                 if (rows.rows() < count) rows = large_matrix(count, shape_.values());
                 for (Index g = 0; g < count; ++g) {
                   sample.write_aligned(first + g, rows.row(g).data());
                 }
                 for (Index e = 0; e < size(); ++e) {
                   for (Index g = 0; g < count; ++g) {
                     columns(e, first + g) = rows(g, places_[e].first);
                   }
                 }
               });
  return columns;
}

Matrix Entries::to_rows(const ConstMatrixRef& columns) const {
  Matrix rows(columns.cols(), shape_.values());
  for (Index g = 0; g < rows.rows(); ++g) to_row(columns.col(g), rows.row(g).data());
  return rows;
}

Vector Entries::kind_means(const Matrix& columns, std::span<const double> weights) const {
  // Differences from one value of the kind leave a constant one exact.
  const Eigen::Map<const Eigen::RowVectorXd> weight(weights.data(), columns.cols());
  Eigen::ArrayXd references(count_kinds(shape_));
  Eigen::ArrayX2d sums = Eigen::ArrayX2d::Zero(references.size(), 2);
  for (Index e = 0; e < size(); ++e) {
    const Index own = kind(e);
    if (sums(own, 1)++ == 0) references[own] = columns(e, 0);
    sums(own, 0) += weight.dot((columns.row(e).array() - references[own]).matrix());
  }
  return Vector::NullaryExpr(
      size(), [&](Index e) { return references[kind(e)] + sums(kind(e), 0) / sums(kind(e), 1); });
}

Matrix Entries::to_columns(const ConstMatrixRef& rows) const {
  Matrix columns(size(), rows.rows());
  for (Index e = 0; e < size(); ++e) columns.row(e) = rows.col(places_[e].first);
  return columns;
}

}  // namespace graphmetry
