#include "signal/spectrum/block_iteration.hpp"

#include <algorithm>
#include <cmath>

#include "core/orthonormalize.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/random.hpp"
#include "signal/graph_cache.hpp"
#include "signal/solver/system_solver.hpp"

namespace graphmetry {
namespace {

/// The full basis is quicker for so few nodes, or for more than this share of the eigenvectors.
constexpr int kFewNodes = 160;
constexpr int kNodesPerVector = 8;

/// The iteration holds about five numbers of 8 bytes for each that it returns.
constexpr Index kMostEntries = 1'000'000'000;

// All eigenvalues here are shares of lambda_max.

/// Residuals cannot fall much below this.
constexpr double kRounding = 5e-14;

/// Makes the preconditioner regular, and bounds how much it magnifies rounding.
constexpr double kShift = 1e-11;

/// Below this eigenvalue at the block's edge, preconditioned steps beat a filter; with an exact
/// factor they do so sooner.
constexpr double kFilterEdge = 1.0 / 1500;
constexpr double kFilterEdgeIfExact = 1.0 / 50;

/// A filter that would need more steps than this has a cluster of eigenvalues on its edge.
constexpr double kHopelessSteps = 5000;
constexpr double kSlowSteps = 1200;

/// A filter may favour one direction this much without rounding the others away.
constexpr double kMostGain = 1e7;

/// Some more than are wanted: the gap to the first eigenvalue beyond the block sets the pace.
Index block_size(Index wanted) {
  return count_blocks(wanted + std::max<Index>(3, wanted / 5), 4) * 4;
}

/// The basis is orthonormal and in the operator's order: the null space, the block of Ritz vectors,
/// and then the directions in which to improve them.
class BlockIteration {
 public:
  BlockIteration(const Eigenproblem& problem, Index wanted, const EigenpairsOptions& options,
                 Monitor& monitor)
      : graph_(problem.graph),
        matrix_(problem.matrix),
        order_(local_order(graph_, monitor)),
        scale_(problem.lambda_max),
        options_(options),
        monitor_(monitor),
        random_(options.random_state),
        wanted_(wanted),
        size_(block_size(wanted)),
        nulls_(problem.null_vectors.cols()),
        basis_(large_matrix(graph_.n_nodes(), nulls_ + size_)),
        work_(large_matrix(graph_.n_nodes(), size_)),
        node_scales_(problem.node_scales(order_)) {
    basis_.leftCols(nulls_) = problem.null_vectors(order_, Eigen::indexing::all);
    DominantSystem system = restrict_to(graph_.weights(), order_, monitor).system;
    system.ground.array() += problem.ground + kShift * scale_ * node_scales_.array().square();
    solver_.emplace(std::move(system), 8 * size_, SolveOptions(), monitor);
  }

  Eigenpairs run() {
    monitor_.begin("finding eigenvectors", wanted_);
    // With an exact factor the graph is a mesh, whose eigenvalues rise about evenly.
    const double even_edge = static_cast<double>(size_) / graph_.n_nodes();
    if (even_edge < kFilterEdgeIfExact && solver_->factor_if_thin()) {
      randomize(0);
      precondition(block());
      restart(size_);
    } else {
      restart(0);
      while (!done() && filter()) restart(size_);
    }
    if (!done()) {
      Matrix wider = large_matrix(basis_.rows(), nulls_ + 3 * size_);
      wider.leftCols(nulls_ + size_) = basis_;
      basis_ = std::move(wider);
    }
    while (!done()) step();
    Eigenpairs result{values_.head(wanted_).cwiseMax(0) * scale_,
                      large_matrix(basis_.rows(), wanted_), converged()};
    result.vectors(order_, Eigen::indexing::all) = block().leftCols(wanted_);
    return result;
  }

 private:
  MatrixRef columns(Index first, Index count) { return basis_.middleCols(nulls_ + first, count); }
  MatrixRef block() { return columns(0, size_); }

  [[nodiscard]] double goal() const {
    return std::max(options_.tol * values_[wanted_ - 1], kRounding);
  }
  [[nodiscard]] bool converged() const { return residuals_.head(wanted_).maxCoeff() <= goal(); }
  [[nodiscard]] bool done() const { return converged() || rounds_ >= options_.max_iter; }

  void randomize(Index first) {
    for (Index row = 0; row < basis_.rows(); ++row) {
      for (Index c = first; c < size_; ++c) basis_(row, nulls_ + c) = random_.uniform() - 0.5;
    }
  }

  /// Makes Ritz vectors of the block, whose columns from `valid` on are drawn anew.
  void restart(Index valid) {
    projected_.resize(0, 0);
    do {
      randomize(valid);
      valid = orthonormalize(basis_.leftCols(nulls_), block(), monitor_);
    } while (valid < size_);
    project(size_);
    rotate({});
  }

  /// Extends the projection of the Laplacian by the next `count` columns of the basis.
  void project(Index count) {
    const Index old = projected_.rows();
    const auto images = work_.leftCols(count);
    matrix_.step({.a = 1 / scale_}, columns(old, count), images, monitor_);
    const Matrix border = inner_products(columns(0, old + count), images, monitor_);
    projected_.conservativeResize(old + count, old + count);
    projected_.rightCols(count) = border;
    projected_.bottomRows(count) = border.transpose();
  }

  /// Replaces the basis by its best vectors, followed by the last moves of the `moving` ones, and
  /// leaves the residuals in the work space.
  void rotate(const std::vector<Index>& moving) {
    const Index span = projected_.rows();
    const Eigenpairs ritz = symmetric_eigenpairs(projected_);
    const auto rest = ritz.vectors.rightCols(span - size_);
    Matrix moves = rest(moving, Eigen::indexing::all).transpose();
    const Index kept =
        moves.size() > 0 ? orthonormalize(Matrix(moves.rows(), 0), moves, monitor_) : 0;
    Matrix rotation(span, size_ + kept);
    rotation.leftCols(size_) = ritz.vectors.leftCols(size_);
    multiply(rest, moves.leftCols(kept), rotation.rightCols(kept));
    multiply_tall(columns(0, span), rotation, columns(0, size_ + kept), monitor_);
    Matrix half(span, size_ + kept);
    multiply(projected_, rotation, half);
    projected_ = inner_products(rotation, half, monitor_);
    values_ = ritz.values.head(size_);

    matrix_.step({.a = 1 / scale_}, block(), work_, monitor_);
    Matrix squares = Matrix::Zero(count_blocks(work_.rows(), kRowBlock), size_);
    parallel_rows(work_.rows(), monitor_, [&](Index row) {
      work_.row(row) -= basis_.row(row).segment(nulls_, size_).cwiseProduct(values_.transpose());
      squares.row(row / kRowBlock) += work_.row(row).cwiseAbs2();
    });
    residuals_ = squares.colwise().sum().cwiseSqrt().transpose();
    const Index found = (residuals_.head(wanted_).array() <= goal()).count();
    monitor_.advance(found - std::exchange(found_, found));
    ++rounds_;
  }

  /// Damps everything above the block by a Chebyshev polynomial, unless that has become too slow.
  bool filter() {
    constexpr Index kPanel = 16;
    constexpr double kMostDegree = 300;
    const double edge = std::min(values_[size_ - 1], 0.9);
    const auto growth = [&](double value) {
      return std::acosh(std::max(1 + 2 * (edge - value) / (1 - edge), 1.0));
    };
    const double needed =
        std::log(2 * residuals_.head(wanted_).maxCoeff() / goal()) / growth(values_[wanted_ - 1]);
    const double patience = edge < kFilterEdgeIfExact ? kSlowSteps : kHopelessSteps;
    if (edge < kFilterEdge || (rounds_ > 3 && needed > patience)) return false;
    // An even degree ends in the panel where it began.
    const auto degree =
        2 * static_cast<int>(std::ceil(
                std::min({needed + 1, std::acosh(kMostGain) / growth(0), kMostDegree}) / 2));
    const StepFactors first{2 / ((1 - edge) * scale_), -(1 + edge) / (1 - edge)};
    const StepFactors later{2 * first.a, 2 * first.b, 0, -1};
    Index settled = 0;
    while (residuals_[settled] <= goal() / 2) ++settled;
    Panel even;
    Panel odd;
    for (Index from = settled / 4 * 4; from < size_; from += kPanel) {
      for (Panel* panel : {&even, &odd})
        panel->resize(basis_.rows(), std::min(kPanel, size_ - from));
      even.matrix() = columns(from, even.width());
      std::vector<StepOf<double>> steps;
      for (int k = 0; k < degree; k += 2) {
        steps.push_back({k == 0 ? first : later, even.matrix(), even.matrix(), odd.matrix()});
        steps.push_back({later, odd.matrix(), odd.matrix(), even.matrix()});
      }
      matrix_.run<double>(steps, monitor_);
      columns(from, even.width()) = even.matrix();
    }
    return true;
  }

  void precondition(MatrixRef vectors) {
    const auto rescale = [&] {
      const double root = std::sqrt(scale_);
      parallel_rows(vectors.rows(), monitor_,
                    [&](Index row) { vectors.row(row) *= root * node_scales_[row]; });
    };
    rescale();
    solver_->precondition(vectors);
    rescale();
  }

  void step() {
    std::vector<Index> moving;
    for (Index j = 0; j < size_; ++j) {
      if (residuals_[j] > goal()) moving.push_back(j);
    }
    const Index span = projected_.rows();
    MatrixRef directions = columns(span, std::ssize(moving));
    parallel_rows(work_.rows(), monitor_, [&](Index row) {
      for (Index j = 0; j < directions.cols(); ++j) directions(row, j) = work_(row, moving[j]);
    });
    precondition(directions);
    project(orthonormalize(basis_.leftCols(nulls_ + span), directions, monitor_));
    rotate(moving);
  }

  const Graph& graph_;
  const SparseOperator& matrix_;
  const Permutation& order_;
  double scale_;
  EigenpairsOptions options_;
  Monitor& monitor_;
  Random random_;
  Index wanted_;
  Index size_;
  Index nulls_;
  Matrix basis_;
  Matrix work_;
  Vector node_scales_;
  std::optional<SystemSolver> solver_;
  Matrix projected_;
  Vector values_;
  Vector residuals_;
  Index found_ = 0;
  int rounds_ = 0;
};

}  // namespace

bool prefers_full_basis(int nodes, int k) {
  return nodes <= kFewNodes || k > nodes / kNodesPerVector;
}

void check_basis_size(int nodes, int k) {
  require(Index{nodes} * k <= kMostEntries, k, " eigenvectors of ", nodes,
          " nodes are too many; the limit is ", kMostEntries, " entries");
}

Eigenpairs smallest_eigenpairs(const Eigenproblem& problem, int k, const EigenpairsOptions& options,
                               Monitor& monitor) {
  return BlockIteration(problem, k, options, monitor).run();
}

}  // namespace graphmetry
