#include "graphmetry/signal/apply_filter.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/checks.hpp"
#include "signal/spectrum/chebyshev_series.hpp"
#include "signal/spectrum/recurrence.hpp"

namespace graphmetry {
namespace {

/// Up to this size an ideal band is exact, whatever a polynomial would cost: the two differ in the
/// transition bands, and the result must not depend on the number of signals.
constexpr int kExactBandNodes = 2000;

/// Above this size the exact method takes minutes, and is used only on request.
constexpr int kAutomaticExactNodes = 6000;

/// The order that takes about as long as a solve.
constexpr int kOrderOfSolve = 250;

/// A sum of squared responses below this share of its peak counts as 0.
constexpr double kUncovered = 1e-12;

struct Plan {
  FilterMethod method;
  Matrix series{};
};

/// The order that takes about as long as the exact method, from times in nanoseconds.
int order_of_exact(const Graph& graph, Index signals) {
  const double n = graph.n_nodes();
  const auto columns = static_cast<double>(signals);
  const double exact = n * n * (100 + n * 0.15 + columns * 0.1);
  const double step = 300 + static_cast<double>(graph.weights().entries() + graph.n_nodes()) *
                                (0.3 + 0.1 * columns);
  return static_cast<int>(std::min<double>(exact / step, kMaxOrder));
}

Plan make_plan(const Graph& graph, const Filter& filter, Index signals,
               const FilterOptions& options, const Progress& progress) {
  using enum FilterMethod;
  check_tolerance(options.tol);
  const double bound = lambda_max(graph, progress);
  const bool polynomial = options.order || options.jackson || options.method == chebyshev;
  require(!polynomial || options.method == automatic || options.method == chebyshev,
          R"(order and jackson belong to the method "chebyshev")");
  require(options.method != solve || filter.rational.has_value(),
          R"(the method "solve" is only for the filters tikhonov and green)");
  if (options.order) {
    require(*options.order >= 0 && *options.order <= kMaxOrder, "order must be from 0 to ",
            kMaxOrder, "; got ", *options.order);
    return {chebyshev, series_of_order(filter, bound, *options.order, options.jackson)};
  }
  if (!polynomial && options.method != automatic) return {options.method};

  FilterMethod fallback = automatic;
  int most_order = kMaxOrder;
  if (!polynomial && filter.rational) {
    fallback = solve;
    most_order = kOrderOfSolve;
  } else if (!polynomial && graph.n_nodes() <= kAutomaticExactNodes) {
    if (!filter.transitions.empty() && graph.n_nodes() <= kExactBandNodes) return {exact};
    fallback = exact;
    most_order = order_of_exact(graph, signals);
  }
  Monitor monitor(progress);
  if (auto series =
          series_within(filter, bound, options.tol, options.jackson, most_order, monitor)) {
    return {chebyshev, std::move(*series)};
  }
  require(
      fallback != automatic, "no polynomial of order up to ", kMaxOrder,
      " follows the response within tol = ", options.tol, " from 0 to ", bound,
      R"(; raise tol, smooth the response (filters.band has a transition for that), fix the order, or choose the method "exact")");
  return {fallback};
}

enum class Direction { analysis, synthesis };

Matrix filter_exactly(const Graph& graph, const Filter& filter, const ConstMatrixRef& signals,
                      Direction direction, Monitor& monitor) {
  const Progress inner = monitor.for_inner_call();
  const Eigenpairs& basis = fourier_basis(graph, inner);
  const Matrix responses = evaluate(filter, basis.values);
  const Matrix given = inner_products(basis.vectors, signals, monitor);
  const Index outputs = filter.outputs;
  const bool analysis = direction == Direction::analysis;
  const Index count = analysis ? signals.cols() : signals.cols() / outputs;
  Matrix filtered(given.rows(), analysis ? count * outputs : count);
  for (Index row = 0; row < given.rows(); ++row) {
    for (Index s = 0; s < count; ++s) {
      if (analysis) {
        filtered.row(row).segment(s * outputs, outputs) = given(row, s) * responses.row(row);
      } else {
        filtered(row, s) = given.row(row).segment(s * outputs, outputs).dot(responses.row(row));
      }
    }
  }
  Matrix result(filtered.rows(), filtered.cols());
  multiply_tall(basis.vectors, filtered, result, monitor);
  return result;
}

Solution filter_by_solving(const Graph& graph, const Filter::Rational& rational,
                           const ConstMatrixRef& signals, double tol, const Progress& progress) {
  // The response's root mean square is about this share of its peak, at which residuals are
  // magnified.
  const double share = std::sqrt(rational.shift / (rational.shift + lambda_max(graph)));
  SolveOptions options;
  options.tol =
      rational.shift > 0 ? std::max(tol * share / 100, 1e-14) : std::min(options.tol, tol / 100);
  Solution solution = solve_laplacian(graph, signals, rational.shift, options, progress);
  solution.values *= rational.gain;
  return solution;
}

template <class T>
FilterResultOf<T> run(const Graph& graph, const Filter& filter,
                      const Eigen::Ref<const MatrixOf<T>>& signals, Direction direction,
                      const FilterOptions& options, const Progress& progress) {
  const Plan plan = make_plan(graph, filter, signals.cols(), options, progress);
  Monitor monitor(progress);
  FilterResultOf<T> result;
  result.method = plan.method;
  if (plan.method == FilterMethod::exact) {
    result.values =
        filter_exactly(graph, filter, signals.template cast<double>(), direction, monitor)
            .template cast<T>();
  } else if (plan.method == FilterMethod::solve) {
    const Solution solution = filter_by_solving(
        graph, *filter.rational, signals.template cast<double>(), options.tol, progress);
    result.values = solution.values.cast<T>();
    result.converged = solution.converged;
  } else {
    const Recurrence recurrence{laplacian_operator(graph, monitor), lambda_max(graph), monitor};
    result.values = direction == Direction::analysis
                        ? recurrence.analyze<T>(plan.series, signals)
                        : recurrence.synthesize<T>(plan.series, signals);
    result.order = static_cast<int>(plan.series.cols() - 1);
  }
  // Signals are checked to have room for a gain of 1e8, a part of which the recurrence uses.
  const bool modest = plan.method == FilterMethod::chebyshev &&
                      plan.series.cwiseAbs().sum() * static_cast<double>(plan.series.cols()) < 1e6;
  require(modest || result.values.allFinite(),
          "the filtered values overflow; rescale the signals or the filter");
  return result;
}

/// The bank's responses divided by the sum of their squares.
Filter dual_of(const Graph& graph, const Filter& bank, const Progress& progress) {
  const auto [least, greatest] = frame_bounds(graph, bank, progress);
  require(
      least > kUncovered * greatest,
      "the bank misses a part of the spectrum, so its coefficients do not determine the signal; "
      R"(add a filter, or choose the synthesis "adjoint")");
  // Above the largest eigenvalue any smooth value will do, but the squares may vanish there.
  return filters::transformed(bank, [floor = least * kUncovered](Matrix responses) {
    const Vector squares = responses.rowwise().squaredNorm().array() + floor;
    responses.array().colwise() /= squares.array();
    return responses;
  });
}

}  // namespace

FilterResult apply_filter(const Graph& graph, const Filter& filter, const ConstMatrixRef& signals,
                          const FilterOptions& options, const Progress& progress) {
  check_signals(graph, signals);
  return run<double>(graph, filter, signals, Direction::analysis, options, progress);
}

FilterResultOf<float> apply_filter(const Graph& graph, const Filter& filter,
                                   const ConstFloatMatrixRef& signals, const FilterOptions& options,
                                   const Progress& progress) {
  check_signals(graph, signals);
  return run<float>(graph, filter, signals, Direction::analysis, options, progress);
}

FilterResult synthesize(const Graph& graph, const Filter& bank, const ConstMatrixRef& coefficients,
                        Synthesis synthesis, const FilterOptions& options,
                        const Progress& progress) {
  check_signals(graph, coefficients);
  require(bank.outputs > 0 && coefficients.cols() % bank.outputs == 0, "the bank has ",
          bank.outputs, " filters, but there are ", coefficients.cols(),
          " columns of coefficients");
  return run<double>(graph, synthesis == Synthesis::adjoint ? bank : dual_of(graph, bank, progress),
                     coefficients, Direction::synthesis, options, progress);
}

FilterResult atoms(const Graph& graph, const Filter& filter, std::span<const int> nodes,
                   const FilterOptions& options, const Progress& progress) {
  check_nodes(graph, nodes, "nodes");
  Matrix impulses = Matrix::Zero(graph.n_nodes(), std::ssize(nodes));
  for (Index k = 0; k < impulses.cols(); ++k) impulses(nodes[k], k) = 1;
  return apply_filter(graph, filter, impulses, options, progress);
}

Filter::Interval frame_bounds(const Graph& graph, const Filter& bank, const Progress& progress) {
  const Vector grid = chebyshev_points(largest_eigenvalue(graph, progress),
                                       std::max(Filter().samples, bank.samples));
  const Vector squares = evaluate(bank, grid).rowwise().squaredNorm();
  return {squares.minCoeff(), squares.maxCoeff()};
}

}  // namespace graphmetry
