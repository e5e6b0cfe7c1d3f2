#pragma once

#include "graphmetry/core/random.hpp"
#include "graphmetry/signal/generators.hpp"
#include "graphmetry/signal/laplacian.hpp"

namespace graphmetry::testing {

inline Matrix dense(const SparseMatrix& sparse) {
  Matrix matrix = Matrix::Zero(sparse.rows(), sparse.rows());
  for (int row = 0; row < sparse.rows(); ++row) {
    sparse.for_row(row, [&](int column, double value) { matrix(row, column) += value; });
  }
  return matrix;
}

inline Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows(), right.cols());
  multiply(left, right, result);
  return result;
}

inline Matrix noise(Index rows, Index columns, std::uint64_t seed = 0) {
  Random random(seed);
  Matrix values(rows, columns);
  for (Index i = 0; i < values.size(); ++i) values.data()[i] = random.normal();
  return values;
}

inline double gap(const Matrix& a, const Matrix& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

/// A mesh, hubs, and several pieces with lone nodes.
inline std::vector<Graph> some_graphs(int n) {
  return {simulate::sensor(n, 5).graph, simulate::barabasi_albert(n, 2),
          simulate::erdos_renyi(n, 4.0 / n, {Laplacian::normalized})};
}

}  // namespace graphmetry::testing
