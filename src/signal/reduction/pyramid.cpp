#include "graphmetry/signal/pyramid.hpp"

#include <algorithm>
#include <cmath>

#include "core/checks.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "graphmetry/signal/kron_reduce.hpp"
#include "signal/checks.hpp"
#include "signal/gaps.hpp"
#include "signal/null_space.hpp"
#include "signal/traversal.hpp"

namespace graphmetry {
namespace {

/// Synthesis repeats the solves of the analysis on data that differ by rounding, so both must end
/// near rounding.
constexpr SolveOptions kSolves{.tol = 1e-14};

/// A coarser graph may have this many edges a node, or as many as the finer one if that is more.
constexpr double kEdgesPerNode = 8;

/// One side of a cut that no single move improves much, so that most removed nodes have kept
/// neighbours. It is exact for a bipartite graph, and splits every component that has an edge.
std::vector<int> side_of_large_cut(const Graph& graph, Monitor& monitor) {
  constexpr int kSweeps = 4;
  std::vector<int> order;
  std::vector<std::uint8_t> marked(graph.n_nodes());
  for (int root = 0; root < graph.n_nodes(); ++root) {
    if (marked[root] == 0) breadth_first(graph.weights(), root, marked, order, monitor);
  }
  std::vector<double> sides(graph.n_nodes());
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const int node : order) {
      double pull = 0;
      graph.weights().for_row(node, [&](int other, double weight) {
        if (other != node) pull += weight * sides[other];
      });
      if (pull != 0 || sweep == 0) sides[node] = pull > 0 ? -1 : 1;
      monitor.poll(graph.weights().length(node));
    }
  }
  std::vector<int> kept = identity_permutation(graph.n_nodes());
  std::erase_if(kept, [&](int node) { return sides[node] < 0; });
  return kept;
}

}  // namespace

Pyramid::Pyramid(const Graph& graph, const PyramidOptions& options, const Progress& progress)
    : graphs_{graph} {
  graph.require_positive("a pyramid");
  require(options.levels >= 1, "levels must be positive; got ", options.levels);
  Monitor monitor(progress);
  const double density =
      std::max(kEdgesPerNode, static_cast<double>(graph.n_edges()) / graph.n_nodes());
  for (int level = 0; level < options.levels; ++level) {
    std::vector<int> kept = side_of_large_cut(graphs_.back(), monitor);
    if (std::ssize(kept) == graphs_.back().n_nodes()) break;
    KronOptions reduction;
    reduction.sparsify = true;
    reduction.n_edges = static_cast<Index>(density * static_cast<double>(kept.size()));
    reduction.random_state = hash_of(options.random_state, level);
    graphs_.push_back(kron_reduce(graphs_.back(), kept, reduction, progress).graph);
    kept_.push_back(std::move(kept));
  }
}

Pyramid::Pyramid(std::vector<Graph> graphs, std::vector<std::vector<int>> kept)
    : graphs_(std::move(graphs)), kept_(std::move(kept)) {
  require(graphs_.size() == kept_.size() + 1,
          "a pyramid needs one more graph than lists of kept nodes");
  for (std::size_t level = 0; level < kept_.size(); ++level) {
    graphs_[level].require_positive("a pyramid");
    check_nodes(graphs_[level], kept_[level], "kept");
    require(std::ssize(kept_[level]) == graphs_[level + 1].n_nodes(), "level ", level, " keeps ",
            kept_[level].size(), " nodes, but the next graph has ", graphs_[level + 1].n_nodes());
  }
}

Matrix Pyramid::predict(std::size_t level, const Matrix& coarse, Monitor& monitor) const {
  Matrix known = Matrix::Constant(graphs_[level].n_nodes(), coarse.cols(), std::nan(""));
  known(kept_[level], Eigen::indexing::all) = coarse;
  return fit_known_values(graphs_[level], known, {Laplacian::combinatorial}, kSolves, monitor)
      .values;
}

PyramidCoefficients Pyramid::analyze(const ConstMatrixRef& signals,
                                     const Progress& progress) const {
  check_signals(graphs_.front(), signals);
  Monitor monitor(progress);
  monitor.begin("analysing", 0);
  PyramidCoefficients coefficients{signals, {}};
  for (std::size_t level = 0; level < kept_.size(); ++level) {
    const Matrix fine = std::move(coefficients.coarse);
    // The filter 1 / (1 + lambda / (4 typical degree)): stronger ones leave larger details.
    const GapModel smoothing{Laplacian::combinatorial, 0, 4 * typical_degree(graphs_[level])};
    const Matrix smooth = fit_known_values(graphs_[level], fine, smoothing, {}, monitor).values;
    coefficients.coarse = smooth(kept_[level], Eigen::indexing::all);
    coefficients.details.emplace_back(fine - predict(level, coefficients.coarse, monitor));
  }
  return coefficients;
}

void Pyramid::check(const PyramidCoefficients& coefficients) const {
  require(coefficients.details.size() == kept_.size(), "the pyramid has ", kept_.size(),
          " levels, but there are details for ", coefficients.details.size());
  check_signals(graphs_.back(), coefficients.coarse);
  for (std::size_t level = 0; level < kept_.size(); ++level) {
    const Matrix& details = coefficients.details[level];
    check_signals(graphs_[level], details);
    require(details.cols() == coefficients.coarse.cols(), "level ", level, " has details of ",
            details.cols(), " signals, but there are ", coefficients.coarse.cols(), " coarse ones");
  }
}

Matrix Pyramid::synthesize(const PyramidCoefficients& coefficients,
                           const Progress& progress) const {
  check(coefficients);
  Monitor monitor(progress);
  monitor.begin("synthesising", 0);
  Matrix signals = coefficients.coarse;
  for (std::size_t level = kept_.size(); level-- > 0;) {
    signals = predict(level, signals, monitor) + coefficients.details[level];
  }
  return signals;
}

PyramidCoefficients Pyramid::compress(PyramidCoefficients coefficients, double fraction) const {
  check(coefficients);
  check_positive(fraction, "fraction");
  const double n = graphs_.front().n_nodes();
  const double room = std::floor(fraction * n) - graphs_.back().n_nodes();
  require(room >= 0, "the coarse values alone are a fraction ", graphs_.back().n_nodes() / n,
          " of the nodes; ask for more than that, or use more levels");
  std::vector<std::pair<double, double*>> ranked;
  for (Index signal = 0; signal < coefficients.coarse.cols(); ++signal) {
    ranked.clear();
    for (Matrix& details : coefficients.details) {
      // A coarse node stands for several fine ones.
      const double reach = std::sqrt(n / static_cast<double>(details.rows()));
      for (double& detail : details.col(signal))
        ranked.emplace_back(-reach * std::abs(detail), &detail);
    }
    if (room >= static_cast<double>(ranked.size())) break;
    const auto cut = ranked.begin() + static_cast<Index>(room);
    std::ranges::nth_element(ranked, cut,
                             [](const auto& a, const auto& b) { return a.first < b.first; });
    std::for_each(cut, ranked.end(), [](const auto& dropped) { *dropped.second = 0; });
  }
  return coefficients;
}

}  // namespace graphmetry
