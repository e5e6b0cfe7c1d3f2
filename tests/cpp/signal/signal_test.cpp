#include <cmath>

#include "graphmetry/signal/denoise.hpp"
#include "graphmetry/signal/effective_resistance.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/impute.hpp"
#include "graphmetry/signal/kron_reduce.hpp"
#include "graphmetry/signal/pyramid.hpp"
#include "graphmetry/signal/spread_labels.hpp"
#include "graphmetry/signal/stationary.hpp"
#include "signal/graphs.hpp"
#include "support.hpp"

// One identity for each algorithm, on every instruction set where it has kernels, and under the
// sanitizers. The Python tests compare with dense algebra and peers on more kinds of graph.

namespace graphmetry::testing {
namespace {

TEST(Signal, EverySolverMeetsItsEquations) {
  using enum SolveMethod;
  for (const Graph& graph : some_graphs(90)) {
    const Matrix shifted = dense(laplacian(graph)) + 0.01 * Matrix::Identity(90, 90);
    on_each_instruction_set([&] {
      for (const SolveMethod method : {diagonal, sampled, cholesky}) {
        for (const Index columns : {1, 2, 11}) {
          const Matrix b = noise(90, columns);
          EXPECT_LT(
              gap(product(shifted, solve_laplacian(graph, b, 0.01, {.method = method}).values), b),
              1e-7);
        }
      }
    });
  }
}

TEST(Signal, ExactFactorsOfWideAndOddBlocksMeetTheirEquations) {
  for (const Graph& graph : {simulate::erdos_renyi(131, 0.9), simulate::erdos_renyi(300, 0.03),
                             simulate::sensor(500, 9).graph}) {
    const int n = graph.n_nodes();
    const Matrix shifted = dense(laplacian(graph)) + 0.01 * Matrix::Identity(n, n);
    on_each_instruction_set([&] {
      for (const Index columns : {1, 2, 11}) {
        const Matrix b = noise(n, columns);
        const Solution x = solve_laplacian(graph, b, 0.01, {.method = SolveMethod::cholesky});
        EXPECT_LT(gap(product(shifted, x.values), b), 1e-10);
      }
    });
  }
}

TEST(Signal, PolynomialBanksAgreeWithTheFourierBasisAndAreInverted) {
  const Graph graph = simulate::sensor(61, 5).graph;
  const Filter bank = filters::meyer(largest_eigenvalue(graph), 3);
  const Matrix x = noise(61, 3);
  FilterOptions options;
  options.method = FilterMethod::exact;
  const Matrix exact = apply_filter(graph, bank, x, options).values;
  options.method = FilterMethod::chebyshev;
  on_each_instruction_set([&] {
    EXPECT_LT(gap(apply_filter(graph, bank, x, options).values, exact), 1e-5);
    EXPECT_LT(
        gap(apply_filter(graph, bank, FloatMatrix(x.cast<float>()), options).values.cast<double>(),
            exact),
        1e-3);
    EXPECT_LT(gap(synthesize(graph, bank, exact, Synthesis::least_squares, options).values, x),
              1e-5);
  });
}

TEST(Signal, APartialBasisIsTheStartOfTheFullOne) {
  std::vector<Graph> graphs = some_graphs(200);
  graphs.push_back(simulate::ring(450).graph);
  for (const Graph& graph : graphs) {
    const Eigenpairs pairs = eigenpairs(graph, 6);
    EXPECT_TRUE(pairs.converged);
    EXPECT_LT(gap(pairs.values, fourier_basis(graph).values.head(6)), 1e-12);
  }
}

TEST(Signal, KronReductionKeepsResistances) {
  const Graph graph = simulate::barabasi_albert(300, 2);
  const std::vector<int> keep = identity_permutation(100);
  const Matrix expected = effective_resistance(graph).values.topLeftCorner(100, 100);
  EXPECT_LT(gap(effective_resistance(kron_reduce(graph, keep).graph).values, expected), 1e-10);
  KronOptions rough;
  rough.sparsify = true;
  rough.max_edges = 0;
  const Matrix errors =
      effective_resistance(kron_reduce(graph, keep, rough).graph).values - expected;
  EXPECT_TRUE((errors.array().abs() <= rough.epsilon * expected.array()).all());
}

TEST(Signal, ThePyramidIsInverted) {
  for (const Graph& graph : some_graphs(150)) {
    const Pyramid pyramid(graph);
    const Matrix x = noise(150, 2);
    EXPECT_LT(gap(pyramid.synthesize(pyramid.compress(pyramid.analyze(x), 5)), x), 1e-12);
  }
}

TEST(Signal, TotalVariationShrinksAStepByItsFormula) {
  Matrix step = Matrix::Zero(40, 1);
  step.bottomRows(8).setOnes();
  DenoiseOptions options;
  options.penalty = Penalty::total_variation;
  options.strength = 0.2;
  // Four edges cross the step, and each moves the strength from one side to the other.
  const Matrix values = denoise(simulate::grid(10, 4).graph, step, options).values;
  EXPECT_LT(
      gap(values, step.unaryExpr([](double high) { return high > 0 ? 1 - 0.8 / 8 : 0.8 / 32; })),
      1e-14);
}

TEST(Signal, EachDenoiserComesCloserToTheTruth) {
  const Graph graph = simulate::sensor(300).graph;
  const Matrix truth = stationary_signals(graph, filters::heat(5), 2);
  const Matrix noisy = truth + 0.2 * noise(300, 2, 9);
  DenoiseOptions sharp;
  sharp.penalty = Penalty::total_variation;
  for (const Matrix& values : {denoise(graph, noisy).values, denoise(graph, noisy, sharp).values,
                               wiener_filter(graph, noisy).values}) {
    EXPECT_LT((values - truth).norm(), 0.7 * (noisy - truth).norm());
  }
}

TEST(Signal, LabelsMeetInTheMiddle) {
  EXPECT_EQ(spread_labels(simulate::path(4).graph, std::vector{1, -1, -1, 0}).labels,
            (std::vector{1, 1, 0, 0}));
}

TEST(Signal, ImputingRestoresACommonCourse) {
  Matrix truth(80, 12);
  for (Index time = 0; time < 80; ++time)
    truth.row(time).setConstant(std::sin(0.3 * static_cast<double>(time)));
  Matrix table = (noise(80, 12).array() > 1).select(std::nan(""), truth);
  table.col(3).setConstant(std::nan(""));
  table.col(5).tail(30).setConstant(std::nan(""));
  const ImputeResult filled = impute(simulate::grid(3, 4).graph, table);
  EXPECT_LT(gap(filled.values, truth), 0.02);
  EXPECT_TRUE(filled.std.allFinite());
}

TEST(Signal, NeighboursInManyDimensionsAreThoseInTheirPlane) {
  const Matrix flat = noise(600, 2);
  Matrix high = Matrix::Zero(600, 30);
  high.rightCols(2) = flat;
  EXPECT_LT(gap(dense(knn_graph(high, 4).weights()), dense(knn_graph(flat, 4).weights())), 1e-12);
  EXPECT_LT(gap(dense(radius_graph(high, 0.2).weights()), dense(radius_graph(flat, 0.2).weights())),
            1e-12);
}

}  // namespace
}  // namespace graphmetry::testing
