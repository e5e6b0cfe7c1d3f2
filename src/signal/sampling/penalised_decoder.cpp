#include "signal/sampling/penalised_decoder.hpp"

#include <cmath>

#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/null_space.hpp"
#include "signal/solver/laplacian_solver.hpp"
#include "signal/spectrum/chebyshev_series.hpp"
#include "signal/spectrum/recurrence.hpp"

namespace graphmetry {
namespace {

constexpr int kMostPower = 8;
constexpr int kMostOrder = 300;
constexpr int kMostExactNodes = 4000;
/// So many solves are to come that a factor pays.
constexpr Index kExpectedSolves = 100;

}  // namespace

PenalisedDecoder::PenalisedDecoder(const Graph& graph, const Samples& samples, int power,
                                   const std::optional<Filter>& response, Monitor& monitor)
    : graph_(graph),
      samples_(samples),
      monitor_(monitor),
      top_(lambda_max(graph) > 0 ? lambda_max(graph) : 1),
      power_(power) {
  require(power >= 1 && power <= kMostPower, "the penalty's power must be from 1 to ", kMostPower,
          "; got ", power);
  const double usual =
      graph.options().laplacian == Laplacian::normalized ? 1 : typical_degree(graph);
  const double low =
      std::min(0.25, usual / top_ * static_cast<double>(samples.nodes.size()) / graph.n_nodes());
  peak_ = std::pow(top_, power);
  if (response) fit_response(*response, low);
  typical_gamma_ =
      samples.weights.sum() / graph.n_nodes() / (peak_ * std::max(at_zero_, std::pow(low, power_)));
  require(std::isnormal(typical_gamma_), "the penalty overflows; rescale the weights");
}

void PenalisedDecoder::fit_response(const Filter& response, double low) {
  require(response.outputs == 1, "the penalty must be one response, not a bank");
  const Vector values = evaluate(response, chebyshev_points(top_, 1024));
  peak_ = values.maxCoeff();
  require(peak_ > 0 && values[0] >= 0 &&
              (values.tail(1024) - values.head(1024)).minCoeff() >= -1e-12 * peak_,
          "the penalty must not be negative, fall, or be 0 throughout");
  at_zero_ = values[0] / peak_;
  const double fall = evaluate(response, Vector::Constant(1, low * top_))(0, 0) / peak_;
  // Where it vanishes over a band, no power resembles it.
  power_ = fall > 0
               ? std::min(kMostPower, static_cast<int>(std::lround(std::log(fall) / std::log(low))))
               : 0;
  if (const auto series = series_within(response, top_, 1e-11, false, kMostOrder, monitor_)) {
    series_ = *series / peak_;
  } else if (graph_.n_nodes() <= kMostExactNodes) {
    spectrum_ = evaluate(response, fourier_basis(graph_).values) / peak_;
  } else {
    series_ = series_of_order(response, top_, kMostOrder, true) / peak_;
  }
}

Matrix PenalisedDecoder::penalise(Matrix signals) const {
  if (spectrum_.size() > 0) {
    const Matrix& basis = fourier_basis(graph_).vectors;
    multiply_tall(basis, spectrum_.asDiagonal() * inner_products(basis, signals, monitor_), signals,
                  monitor_);
    return signals;
  }
  const SparseOperator& matrix = laplacian_operator(graph_, monitor_);
  if (series_.size() > 0)
    return Recurrence{matrix, top_, monitor_}.analyze<double>(series_, signals);
  Matrix ordered(signals.rows(), signals.cols());
  for (Index row = 0; row < signals.rows(); ++row) ordered.row(row) = signals.row(matrix.node(row));
  for (int step = 0; step < power_; ++step) {
    matrix.step({.a = 1 / top_}, ordered, signals, monitor_);
    ordered.swap(signals);
  }
  for (Index row = 0; row < signals.rows(); ++row) signals.row(matrix.node(row)) = ordered.row(row);
  return signals;
}

Solution PenalisedDecoder::corrections(const ConstMatrixRef& values, double gamma, double tol,
                                       int max_iter) const {
  const int n = graph_.n_nodes();
  Vector fidelity = Vector::Zero(n);
  fidelity(samples_.nodes) = samples_.weights / (gamma * peak_);
  const Vector diagonal = fidelity.array() + at_zero_;
  const Eigen::ArrayXd reached =
      Eigen::ArrayXd::NullaryExpr(n, [&](Index node) { return samples_.unreached[node] ? 0 : 1; });
  std::optional<LaplacianSolver> solver;
  if (power_ > 0) {
    const LaplacianSystem root{graph_.options().laplacian, samples_.unreached,
                               top_ * diagonal.array().pow(1.0 / power_)};
    const Index solves = values.cols() * (power_ == 1 && series_.size() == 0 ? 2 : kExpectedSolves);
    solver.emplace(graph_, root, solves, SolveOptions{.tol = std::max(tol / 10, 1e-14)}, monitor_);
  }
  bool solved = true;
  const PanelSystem system{
      [&](const Panel& x, Panel& product) {
        product.matrix() = penalise(x.matrix()) + fidelity.asDiagonal() * x.matrix();
      },
      [&](Panel& r) {
        r.matrix().array().colwise() *=
            power_ > 0 ? reached : Eigen::ArrayXd(reached / (1 + diagonal.array()));
        for (int step = 0; step < power_; ++step) {
          r.matrix() *= top_;
          solved = solver->solve(r.matrix()) && solved;
        }
      }};

  Solution result{large_matrix(n, values.cols())};
  ConjugateGradients iteration;
  Panel right_side;
  Panel found;
  for (Index panel = 0; panel < count_blocks(values.cols(), kernels::kPanelLanes); ++panel) {
    const PanelColumns columns(panel, values.cols(), kernels::kPanelLanes);
    Matrix placed = Matrix::Zero(n, columns.width);
    placed(samples_.nodes, Eigen::seqN(0, columns.count)) =
        -values.middleCols(columns.first, columns.count);
    right_side.resize(n, columns.width);
    right_side.matrix() = penalise(std::move(placed));
    result.converged = iteration.solve(system, right_side, found, ConjugateGradients::Start::zero,
                                       {tol, max_iter}, monitor_) &&
                       result.converged;
    result.values.middleCols(columns.first, columns.count) = found.matrix().leftCols(columns.count);
  }
  result.converged = result.converged && solved;
  return result;
}

}  // namespace graphmetry
