#include "signal/sampling/penalised_decoder.hpp"

#include <Eigen/Cholesky>
#include <cmath>

#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/null_space.hpp"
#include "signal/spectrum/chebyshev_series.hpp"
#include "signal/spectrum/recurrence.hpp"

namespace graphmetry {
namespace {

constexpr int kMostPower = 8;
constexpr int kMostOrder = 300;
constexpr int kMostExactNodes = 4000;
constexpr Index kMostKernelSamples = 4000;
/// The kernel spans at most this ratio, or rounding would spoil Woodbury's difference.
constexpr double kKernelRange = 1e11;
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
  low_ = std::min(0.25, usual / top_ * static_cast<double>(samples.nodes.size()) / graph.n_nodes());
  peak_ = std::pow(top_, power);
  if (response) fit_response(*response);
  typical_gamma_ = samples.weights.sum() / graph.n_nodes() /
                   (peak_ * std::max(at_zero_, std::pow(low_, power_)));
  require(std::isnormal(typical_gamma_), "the penalty overflows; rescale the weights");
  reached_ = Vector::NullaryExpr(graph.n_nodes(),
                                 [&](Index node) { return samples.unreached[node] ? 0 : 1; });
}

void PenalisedDecoder::fit_response(const Filter& response) {
  require(response.outputs == 1, "the penalty must be one response, not a bank");
  const Vector values = evaluate(response, chebyshev_points(top_, 1024));
  peak_ = values.maxCoeff();
  require(peak_ > 0 && values[0] >= 0 &&
              (values.tail(1024) - values.head(1024)).minCoeff() >= -1e-12 * peak_,
          "the penalty must not be negative, fall, or be 0 throughout");
  at_zero_ = values[0] / peak_;
  const double fall = evaluate(response, Vector::Constant(1, low_ * top_))(0, 0) / peak_;
  // Where it vanishes over a band, no power resembles it.
  power_ = fall > 0 ? std::min(kMostPower,
                               static_cast<int>(std::lround(std::log(fall) / std::log(low_))))
                    : 0;
  if (const auto series = series_within(response, top_, 1e-11, false, kMostOrder, monitor_)) {
    series_ = *series / peak_;
  } else if (graph_.n_nodes() <= kMostExactNodes) {
    spectrum_ = evaluate(response, fourier_basis(graph_, monitor_.for_inner_call()).values) / peak_;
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

void PenalisedDecoder::solve_repeatedly(LaplacianSolver& solver, MatrixRef signals) const {
  signals.array().colwise() *= reached_.array();
  for (int step = 0; step < power_; ++step) {
    signals *= top_;
    solver.solve(signals);
  }
}

void PenalisedDecoder::prepare_kernel() {
  const int n = graph_.n_nodes();
  const Index count = std::ssize(samples_.nodes);
  const double shift =
      std::max(low_ / 10, std::pow(std::max(1 / kKernelRange, at_zero_), 1.0 / power_));
  const LaplacianSystem shifted{graph_.options().laplacian, samples_.unreached,
                                Vector::Constant(n, top_ * shift)};
  kernel_solver_.emplace(graph_, shifted, count * power_ + kExpectedSolves,
                         SolveOptions{.tol = 1e-14}, monitor_);
  kernel_.resize(count, count);
  for (Index first = 0; first < count; first += signals_per_batch(n)) {
    Matrix columns = Matrix::Zero(n, std::min(signals_per_batch(n), count - first));
    for (Index c = 0; c < columns.cols(); ++c) columns(samples_.nodes[first + c], c) = 1;
    solve_repeatedly(*kernel_solver_, columns);
    kernel_.middleCols(first, columns.cols()) = columns(samples_.nodes, Eigen::indexing::all);
  }
}

std::function<void(Panel&)> PenalisedDecoder::by_kernel(const Vector& fidelity) {
  if (kernel_.size() == 0) prepare_kernel();
  Eigen::MatrixXd inner = kernel_;
  // A sample that is held more firmly than rounding can tell would make the difference indefinite.
  inner.diagonal() += fidelity(samples_.nodes).cwiseInverse() + 1e-12 * kernel_.diagonal();
  return [this, factor = Eigen::LLT<Eigen::MatrixXd>(inner)](Panel& r) {
    Matrix free = r.matrix();
    solve_repeatedly(*kernel_solver_, free);
    const Eigen::MatrixXd held =
        factor.solve(Eigen::MatrixXd(free(samples_.nodes, Eigen::indexing::all)));
    r.matrix()(samples_.nodes, Eigen::indexing::all) -= held;
    solve_repeatedly(*kernel_solver_, r.matrix());
  };
}

std::function<void(Panel&)> PenalisedDecoder::by_roots(const Vector& fidelity, Index signals,
                                                       double tol) {
  const Eigen::ArrayXd diagonal = fidelity.array() + at_zero_;
  if (power_ == 0) {
    return [scales = Eigen::ArrayXd(reached_.array() / (1 + diagonal))](Panel& r) {
      r.matrix().array().colwise() *= scales;
    };
  }
  const LaplacianSystem root{graph_.options().laplacian, samples_.unreached,
                             top_ * diagonal.pow(1.0 / power_)};
  const Index solves = signals * (power_ == 1 && series_.size() == 0 ? 2 : kExpectedSolves);
  root_solver_.emplace(graph_, root, solves, SolveOptions{.tol = std::max(tol / 10, 1e-14)},
                       monitor_);
  return [this](Panel& r) { solve_repeatedly(*root_solver_, r.matrix()); };
}

Solution PenalisedDecoder::corrections(const ConstMatrixRef& values, double gamma, double tol,
                                       int max_iter) {
  const int n = graph_.n_nodes();
  Vector fidelity = Vector::Zero(n);
  fidelity(samples_.nodes) = samples_.weights / (gamma * peak_);
  // The right-hand side is as rough as can be, and its smooth part is this much smaller.
  const IterationLimits limits{std::max(1e-15, tol * std::pow(low_, power_ / 2.0)), max_iter};
  const PanelSystem system{[&](const Panel& x, Panel& product) {
                             product.matrix() =
                                 penalise(x.matrix()) + fidelity.asDiagonal() * x.matrix();
                           },
                           power_ > 2 && std::ssize(samples_.nodes) <= kMostKernelSamples
                               ? by_kernel(fidelity)
                               : by_roots(fidelity, values.cols(), limits.tol)};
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
                                       limits, monitor_) &&
                       result.converged;
    result.values.middleCols(columns.first, columns.count) = found.matrix().leftCols(columns.count);
  }
  return result;
}

}  // namespace graphmetry
