#include "graphmetry/signal/sparse_operator.hpp"

#include <atomic>

#include "graphmetry/core/eigen_sparse.hpp"
#include "signal/graphs.hpp"
#include "signal/wave.hpp"
#include "support.hpp"

namespace graphmetry::testing {
namespace {

template <class T>
void check_step(const SparseOperator& matrix, const Matrix& plain, Index width, double tolerance) {
  Monitor monitor;
  const Matrix x = noise(plain.rows(), width, 1);
  const Matrix z = noise(plain.rows(), width, 2);
  const Matrix old = noise(plain.rows(), width, 3);
  MatrixOf<T> x_t = x.cast<T>().array();
  MatrixOf<T> z_t = z.cast<T>().array();
  for (const double d : {0.0, -1.0}) {
    // What a factor of 0 multiplies must not be read.
    MatrixOf<T> y = (old * (d == 0 ? std::nan("") : 1)).cast<T>();
    const StepOf<T> step{{0.5, 2, -3, d}, x_t, z_t, y};
    matrix.run<T>({&step, 1}, monitor);
    EXPECT_LT(gap(y.template cast<double>(), 0.5 * product(plain, x) + 2 * x - 3 * z + d * old),
              tolerance)
        << width;
  }
}

TEST(SparseOperator, StepsAgreeWithDenseAlgebra) {
  Monitor monitor;
  for (const Graph& graph : some_graphs(43)) {
    const SparseOperator& matrix = laplacian_operator(graph, monitor);
    const Matrix given = dense(laplacian(graph));
    const Matrix plain = Matrix::NullaryExpr(
        43, 43, [&](Index i, Index j) { return given(matrix.node(i), matrix.node(j)); });
    on_each_instruction_set([&] {
      for (const Index width : {1, 2, 7, 16, 127}) {
        check_step<double>(matrix, plain, width, 1e-12);
        check_step<float>(matrix, plain, width, 1e-4);
      }
    });
  }
}

TEST(SparseOperator, AWaveOfStepsHasTheBitsOfSingleSteps) {
  Monitor monitor;
  const Graph graph = simulate::grid(4000, 30).graph;
  const SparseOperator& matrix = laplacian_operator(graph, monitor);
  const Matrix start = noise(graph.n_nodes(), 1);
  on_each_instruction_set([&] {
    std::vector<Matrix> terms{start, start, start, start};
    std::vector<StepOf<double>> steps;
    for (int k = 0; k < 7; ++k) {
      steps.push_back({{0.5, -2, 0, -1}, terms[k % 2], start, terms[1 - k % 2]});
      matrix.step(steps.back().factors, terms[2 + k % 2], terms[3 - k % 2], monitor);
    }
    matrix.run<double>(steps, monitor);
    EXPECT_EQ(gap(terms[0], terms[2]) + gap(terms[1], terms[3]), 0);
  });
}

TEST(SparseOperator, AWaveRunsEachPairOnceAndAfterWhatItNeeds) {
  const std::vector<Index> reach{0, 3, 3, 4, 7, 7, 7, 7, 9, 9};
  for (const Index depth : {1, 3, 20}) {
    Monitor monitor;
    std::vector<std::atomic<Index>> done(11);
    run_as_wave(reach, 11, depth, monitor, [&](Index step, Index band) {
      EXPECT_TRUE(step == 0 || done[step - 1] > reach[band]);
      EXPECT_EQ(done[step]++, band);
    });
    EXPECT_EQ(done.back(), 10);
  }
}

TEST(Graph, ComesFromEigenAndRefusesAMalformedMatrix) {
  const Graph ring = simulate::ring(5).graph;
  EXPECT_EQ(
      gap(dense(Graph(from_eigen(as_eigen(ring.weights()))).weights()), dense(ring.weights())), 0);
  EXPECT_REJECTS(Graph(SparseMatrix{{0, 1}, {1}, {1.0}}), "column 1");
  EXPECT_REJECTS(Graph(SparseMatrix{{0, 2}, {0}, {1.0}}), "malformed");
}

}  // namespace
}  // namespace graphmetry::testing
