#include "graphmetry/signal/denoise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/checks.hpp"
#include "core/log_search.hpp"
#include "core/median.hpp"
#include "core/numbers.hpp"
#include "graphmetry/core/random.hpp"
#include "graphmetry/core/threads.hpp"
#include "graphmetry/signal/laplacian.hpp"
#include "signal/checks.hpp"
#include "signal/gaps.hpp"
#include "signal/null_space.hpp"
#include "signal/total_variation.hpp"

namespace graphmetry {
namespace {

/// So many values are plenty to choose one strength from.
constexpr Index kValuesToChooseBy = 50'000;

/// Evenly spread signals, at a size of about 1.
Matrix sample_of(const ConstMatrixRef& signals, double unit) {
  const Index count = std::clamp<Index>(kValuesToChooseBy / signals.rows(), 1, signals.cols());
  return signals(Eigen::indexing::all, Eigen::seqN(0, count, signals.cols() / count)) / unit;
}

Solution smooth(const Graph& graph, const ConstMatrixRef& signals, double strength,
                const SolveOptions& options, Monitor& monitor) {
  return fit_known_values(graph, signals, {graph.options().laplacian, 0, 1 / strength}, options,
                          monitor);
}

/// Minimises Stein's estimate of the risk of the smoother H, |y - H y|^2 - 2 noise trace(I - H).
/// Traces come from smoothing random signs that have the signals' gaps, and the noise from what the
/// lightest smoothing removes. (Generalised cross-validation smooths too little with this H.)
double tikhonov_strength(const Graph& graph, const ConstMatrixRef& signals,
                         const DenoiseOptions& options, Monitor& monitor) {
  constexpr Index kProbeValues = 8000;
  const Matrix sample = sample_of(signals, unit_of(signals));
  const Index count = sample.cols();
  const Index probes = count * std::clamp<Index>(kProbeValues / sample.size(), 1, 31);
  Random random(options.random_state);
  Matrix both(sample.rows(), count + probes);
  for (Index node = 0; node < both.rows(); ++node) {
    for (Index c = 0; c < both.cols(); ++c) {
      const double value = sample(node, c % count);
      both(node, c) = c < count || std::isnan(value) ? value : random.below(2) * 2 - 1;
    }
  }
  SolveOptions rough = options;
  rough.tol = std::max(options.tol, 1e-6);
  const auto removed_by = [&](double strength) -> Matrix {
    const Matrix removed = both - smooth(graph, both, strength, rough, monitor).values;
    return removed.array().isNaN().select(0, removed);
  };
  const double unit =
      graph.options().laplacian == Laplacian::normalized ? 1 : 1 / typical_degree(graph);
  const Matrix roughest = removed_by(unit / 2);
  const double of_probes = roughest.rightCols(probes).squaredNorm();
  if (of_probes == 0) return unit;
  // Times the ratio of signals to probes, as the trace needs it.
  const double noise = roughest.leftCols(count).squaredNorm() / of_probes;
  const Matrix signs = both.rightCols(probes).array().isNaN().select(0, both.rightCols(probes));
  const auto risk = [&](double strength) {
    const Matrix removed = removed_by(strength);
    return removed.leftCols(count).squaredNorm() -
           2 * noise * removed.rightCols(probes).cwiseProduct(signs).sum();
  };
  return minimize_on_log_scale(risk, {4 * unit, 3, 1e-2 * unit, 1e8 * unit});
}

std::vector<double> differences_across_edges(const Graph& graph, const Matrix& signals) {
  std::vector<double> differences;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    graph.weights().for_row(node, [&](int other, double /*weight*/) {
      for (Index c = 0; other > node && c < signals.cols(); ++c)
        differences.push_back(std::abs(signals(node, c) - signals(other, c)));
    });
  }
  return differences;
}

/// The sum of squared departures from the neighbours' median, which a clean jump hardly has.
double departures_from_neighbors(const Graph& graph, const Matrix& signals) {
  double sum = 0;
  std::vector<double> around;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    for (Index c = 0; c < signals.cols(); ++c) {
      around.assign(1, signals(node, c));
      graph.weights().for_row(
          node, [&](int other, double /*weight*/) { around.push_back(signals(other, c)); });
      sum += std::pow(signals(node, c) - median(around), 2);
    }
  }
  return sum;
}

/// By Stein's estimate, in which the degrees of freedom are the flat pieces (Tibshirani and
/// Taylor). Rounded values are flat without any smoothing, so there the residuals are made as large
/// as the noise.
double total_variation_strength(const Graph& graph, const TotalVariation& solver,
                                const ConstMatrixRef& signals, Monitor& monitor) {
  constexpr double kMedianOfNormal = 0.6744897501960817;
  const double unit = unit_of(signals);
  const Matrix sample = sample_of(signals, unit);
  std::vector<double> differences = differences_across_edges(graph, sample);
  const bool rounded = 4 * std::ranges::count(differences, 0) >= std::ssize(differences);
  const auto count = static_cast<double>(sample.size());
  const double noise =
      rounded ? std::sqrt(departures_from_neighbors(graph, sample) / count)
              : median(std::move(differences)) / (kMedianOfNormal * std::numbers::sqrt2);
  if (noise == 0) return 0;
  const auto cost = [&](double strength) {
    Matrix terms(sample.cols(), 2);
    parallel_for(sample.cols(), monitor, [&](Index c) {
      const TotalVariation::Fit fit = solver.fit(sample.col(c), strength);
      terms.row(c) << (fit.values - sample.col(c)).squaredNorm() / (noise * noise),
          static_cast<double>(fit.pieces);
    });
    const double residuals = terms.col(0).sum();
    return rounded ? std::abs(residuals - 0.9 * count) : residuals + 2 * terms.col(1).sum();
  };
  const double start = 3 * noise / typical_degree(graph);
  return unit * minimize_on_log_scale(cost, {start, 1.6, start / 100, start * 100});
}

}  // namespace

DenoiseResult denoise(const Graph& graph, const ConstMatrixRef& signals,
                      const DenoiseOptions& options, const Progress& progress) {
  const bool quadratic = options.penalty == Penalty::tikhonov;
  if (!quadratic) graph.require_positive("total variation");
  graph.require_laplacian();
  check_signals(graph, signals, quadratic ? Missing::allowed : Missing::refused);
  if (options.strength) check_not_negative(*options.strength, "strength");
  if (signals.cols() == 0) return {{signals}, options.strength.value_or(std::nan(""))};
  Monitor monitor(progress);
  if (!options.strength) monitor.begin("choosing the strength", 0);
  if (quadratic) {
    const double strength =
        options.strength ? *options.strength : tikhonov_strength(graph, signals, options, monitor);
    monitor.begin("denoising", signals.cols());
    return {smooth(graph, signals, strength, options, monitor), strength};
  }
  const TotalVariation solver(graph, monitor);
  const double strength = options.strength
                              ? *options.strength
                              : total_variation_strength(graph, solver, signals, monitor);
  DenoiseResult result{{signals}, strength};
  monitor.begin("denoising", signals.cols());
  parallel_for(result.strength > 0 ? signals.cols() : 0, monitor, [&](Index c) {
    result.values.col(c) = solver.fit(signals.col(c), result.strength).values;
    monitor.advance();
  });
  return result;
}

}  // namespace graphmetry
