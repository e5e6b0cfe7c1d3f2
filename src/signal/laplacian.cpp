#include "graphmetry/signal/laplacian.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/blocks.hpp"
#include "core/merge_rows.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "signal/checks.hpp"
#include "signal/graph_cache.hpp"
#include "signal/null_space.hpp"

namespace graphmetry {
namespace {

/// The diagonal of D - W, summed without the loop so that a heavy loop cancels nothing.
double diagonal_of(const SparseMatrix& weights, int row) {
  double sum = 0;
  weights.for_row(row, [&](int column, double weight) {
    sum += column == row ? std::abs(weight) - weight : std::abs(weight);
  });
  return sum;
}

SparseMatrix build_laplacian(const Graph& graph, Monitor& monitor) {
  graph.require_laplacian();
  const SparseMatrix& weights = graph.weights();
  const int n = graph.n_nodes();
  const Index block = rows_per_block(n, weights.entries());
  Buffer<int> lengths(n);
  const auto count = [&](int row) {
    int length = 1;
    weights.for_row(row, [&](int column, double /*weight*/) { length += column != row; });
    lengths[row] = length;
  };
  parallel_rows(n, monitor, count, block);
  SparseMatrix result = with_row_lengths(lengths);
  const bool normalized = graph.options().laplacian == Laplacian::normalized;
  const Vector scales = normalized ? node_scales(graph, Laplacian::normalized) : Vector();
  const auto fill = [&](int row) {
    int diagonal = result.starts[row];
    int place = diagonal;
    weights.for_row(row, [&](int column, double weight) {
      if (column == row) return;
      diagonal += column < row;
      const int target = place++ + (column > row);
      result.columns[target] = column;
      result.values[target] = normalized ? -weight / (scales[row] * scales[column]) : -weight;
    });
    const double value = diagonal_of(weights, row);
    result.columns[diagonal] = row;
    result.values[diagonal] = normalized && value > 0 ? value / graph.degrees()[row] : value;
  };
  parallel_rows(n, monitor, fill, block);
  return result;
}

/// For positive weights, the eigenvalues are at most the largest d_i + d_j - sum over k of
/// min(w_ik, w_jk) on any edge, which is far less than the other bound where triangles
/// abound. It gives up, returning infinity, where that would take longer than a few passes over the
/// edges.
double bound_by_triangles(const Graph& graph, const Vector& diagonal, double to_beat) {
  const SparseMatrix& weights = graph.weights();
  Index budget = 4 * weights.entries() + 10'000;
  double bound = diagonal.maxCoeff();
  for (int i = 0; i < graph.n_nodes(); ++i) {
    if (2 * diagonal[i] <= bound) continue;
    for (int e = weights.starts[i]; e < weights.starts[i + 1]; ++e) {
      const int j = weights.columns[e];
      double sum = diagonal[i] + diagonal[j];
      if (j == i || diagonal[j] > diagonal[i] || sum <= bound) continue;
      merge_rows(weights, i, weights, j, [&](int k, double from_i, double from_j) {
        if (k != i && k != j) sum -= std::min(from_i, from_j);
      });
      bound = std::max(bound, sum);
      budget -= weights.length(i) + weights.length(j);
      if (budget < 0 || bound >= to_beat) return std::numeric_limits<double>::infinity();
    }
  }
  return bound;
}

/// For any positive v, max (|L| v)_i / v_i bounds the eigenvalues (Collatz and Wielandt). A few
/// power steps from the degrees come close to the best such bound.
double bound_eigenvalues(const Graph& graph, Monitor& monitor) {
  constexpr int kSteps = 2;
  constexpr double kRounding = 1e-12;
  const SparseMatrix& weights = graph.weights();
  const int n = graph.n_nodes();
  const Index block = rows_per_block(n, weights.entries());
  Vector diagonal(n);
  parallel_rows(n, monitor, [&](int row) { diagonal[row] = diagonal_of(weights, row); }, block);
  const double largest = diagonal.maxCoeff();
  if (largest == 0) return 0;
  if (graph.options().laplacian == Laplacian::normalized) return 2;
  double bound = 2 * largest;
  Vector v = diagonal / largest;
  Vector product(n);
  for (int step = 0; step < kSteps; ++step) {
    v = v.cwiseMax(kRounding);
    const auto multiply_row = [&](int row) {
      double sum = diagonal[row] * v[row];
      weights.for_row(row, [&](int column, double weight) {
        if (column != row) sum += std::abs(weight) * v[column];
      });
      product[row] = sum;
    };
    parallel_rows(n, monitor, multiply_row, block);
    bound = std::min(bound, product.cwiseQuotient(v).maxCoeff() * (1 + kRounding));
    v = product / product.maxCoeff();
  }
  return graph.is_signed()
             ? bound
             : std::min(bound, bound_by_triangles(graph, diagonal, bound) * (1 + kRounding));
}

double lanczos_estimate(const SparseOperator& matrix, double bound, Monitor& monitor) {
  constexpr int kMostSteps = 160;
  constexpr int kCheckEvery = 16;
  constexpr double kSettled = 1e-6;
  Random random(0);
  Matrix current = Matrix::NullaryExpr(matrix.size(), 1, [&] { return random.uniform() - 0.5; });
  current.normalize();
  Matrix previous = Matrix::Zero(matrix.size(), 1);
  Matrix tridiagonal = Matrix::Zero(kMostSteps + 1, kMostSteps + 1);
  double norm = 0;
  double estimate = 0;
  for (int k = 0; k < kMostSteps; ++k) {
    matrix.step({.a = 1 / bound, .d = -norm}, current, previous, monitor);
    tridiagonal(k, k) = previous.cwiseProduct(current).sum();
    previous -= tridiagonal(k, k) * current;
    norm = tridiagonal(k, k + 1) = tridiagonal(k + 1, k) = previous.norm();
    const bool exhausted = norm < kSettled * kSettled;
    if (exhausted || (k + 1) % kCheckEvery == 0) {
      const double last = std::exchange(
          estimate, symmetric_eigenpairs(tridiagonal.topLeftCorner(k + 1, k + 1)).values[k]);
      if (exhausted || estimate - last < kSettled * estimate) break;
    }
    previous /= norm;
    previous.swap(current);
  }
  return std::min(estimate, 1.0) * bound;
}

/// The rows of the gradient, in blocks of the nodes at which their edges start.
class Differences {
 public:
  explicit Differences(const Graph& graph)
      : weights_(graph.weights()),
        inverse_scales_(node_scales(graph, graph.options().laplacian).cwiseInverse()),
        first_edges_(1 + count_blocks(graph.n_nodes(), kRowBlock)) {
    for (int node = 0; node < graph.n_nodes(); ++node)
      first_edges_[1 + node / kRowBlock] += weights_.starts[node + 1] - first_upper(node);
    std::partial_sum(first_edges_.begin(), first_edges_.end(), first_edges_.begin());
  }

  [[nodiscard]] Index blocks() const { return std::ssize(first_edges_) - 1; }

  /// Calls `visit(edge, from, out, to, in, root)` for each row, root (in x_to - out x_from).
  template <class Visit>
  void for_block(Index block, const Visit& visit) const {
    Index edge = first_edges_[block];
    const Index end = std::min<Index>(weights_.rows(), (block + 1) * kRowBlock);
    for (auto source = static_cast<int>(block * kRowBlock); source < end; ++source) {
      for (int e = first_upper(source); e < weights_.starts[source + 1]; ++e) {
        const int target = weights_.columns[e];
        const double weight = weights_.values[e];
        // A negative loop adds 2 |w| to the diagonal, which is half of |w| (x + x)^2.
        const double root = std::sqrt(std::abs(weight) / (source == target ? 2 : 1));
        visit(edge++, source, std::copysign(1, weight) * inverse_scales_[source], target,
              inverse_scales_[target], root);
      }
    }
  }

 private:
  [[nodiscard]] int first_upper(int node) const {
    int below = weights_.starts[node];
    weights_.for_row(node, [&](int column, double /*weight*/) { below += column < node; });
    return below;
  }

  const SparseMatrix& weights_;
  Vector inverse_scales_;
  std::vector<Index> first_edges_;
};

}  // namespace

SparseMatrix laplacian(const Graph& graph) {
  Monitor monitor;
  return build_laplacian(graph, monitor);
}

const SparseOperator& laplacian_operator(const Graph& graph, Monitor& monitor) {
  return graph.cache().laplacian.get([&] {
    const SparseMatrix matrix = build_laplacian(graph, monitor);
    return SparseOperator(matrix, local_order(graph, monitor), monitor);
  });
}

double lambda_max(const Graph& graph, const Progress& progress) {
  return graph.cache().lambda_max.get([&] {
    graph.require_laplacian();
    Monitor monitor(progress);
    return bound_eigenvalues(graph, monitor);
  });
}

double largest_eigenvalue(const Graph& graph, const Progress& progress) {
  return graph.cache().largest_eigenvalue.get([&] {
    const double bound = lambda_max(graph, progress);
    Monitor monitor(progress);
    return bound == 0 ? 0 : lanczos_estimate(laplacian_operator(graph, monitor), bound, monitor);
  });
}

Matrix gradient(const Graph& graph, const ConstMatrixRef& signals) {
  graph.require_laplacian();
  check_signals(graph, signals);
  Matrix flows = large_matrix(graph.n_edges(), signals.cols());
  const Differences rows(graph);
  Monitor monitor;
  parallel_for(rows.blocks(), monitor, [&](Index block) {
    rows.for_block(block, [&](Index edge, int from, double out, int to, double in, double root) {
      flows.row(edge) = root * (in * signals.row(to) - out * signals.row(from));
    });
  });
  return flows;
}

Matrix divergence(const Graph& graph, const ConstMatrixRef& flows) {
  graph.require_laplacian();
  require(flows.rows() == graph.n_edges(), "the graph has ", graph.n_edges(),
          " edges, but there are values for ", flows.rows());
  Matrix signals = Matrix::Zero(graph.n_nodes(), flows.cols());
  const auto add = [&](Index edge, int from, double out, int to, double in, double root) {
    for (Index c = 0; c < flows.cols(); ++c) {
      const double flow = flows(edge, c);
      require(std::isfinite(flow), "the value at edge ", edge, " is ", flow);
      signals(to, c) += root * in * flow;
      signals(from, c) -= root * out * flow;
    }
  };
  const Differences rows(graph);
  for (Index block = 0; block < rows.blocks(); ++block) rows.for_block(block, add);
  return signals;
}

Vector smoothness(const Graph& graph, const ConstMatrixRef& signals) {
  graph.require_laplacian();
  check_signals(graph, signals);
  const Differences rows(graph);
  Matrix sums(rows.blocks(), signals.cols());
  Monitor monitor;
  parallel_for(rows.blocks(), monitor, [&](Index block) {
    Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(signals.cols());
    rows.for_block(block, [&](Index, int from, double out, int to, double in, double root) {
      sum += (root * (in * signals.row(to) - out * signals.row(from))).cwiseAbs2();
    });
    sums.row(block) = sum;
  });
  return sums.colwise().sum().transpose();
}

}  // namespace graphmetry
