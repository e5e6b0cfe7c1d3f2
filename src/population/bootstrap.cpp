#include "graphmetry/population/bootstrap.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/blocks.hpp"
#include "core/numbers.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/match/match.hpp"
#include "population/entries.hpp"
#include "population/labels.hpp"
#include "population/linear_model.hpp"

namespace graphmetry {
namespace {

constexpr Index kEntryBlock = 256;
constexpr double kMostValues = 1e9;

/// Writes some entries of all resamples, less the estimate. Columns go by term, then by resample.
using Deviations = std::function<void(Index first_entry, MatrixRef out)>;

class Resampler {
 public:
  Resampler(const Covariates& covariates, const Population& graphs, const BootstrapOptions& options,
            const GraphRegressionOptions& fit, std::span<const double> sample_weight,
            const Progress& progress)
      : covariates_(covariates),
        graphs_(graphs),
        fit_(fit),
        loop_(graphs, sample_weight, fit, progress),
        entries_(loop_.shape(), graphs.directed(), fit.match.node_weight),
        blocks_(blocks_or_singles(options.blocks, graphs.size())),
        terms_(1 + covariates.values.cols()),
        count_(options.n_resamples),
        ridge_(ridge_for_mean_loss(fit.ridge, sample_weight, graphs.size())) {
    require(count_ >= 2, "n_resamples must be at least 2; got ", count_);
    require(blocks_.size() >= 2, "a bootstrap needs at least two ",
            options.blocks.empty() ? "graphs" : "blocks");
    const Index each =
        loop_.sample().is_labelled() ? std::max(graphs.size(), kEntryBlock) : entries_.size();
    const double values = static_cast<double>(count_) * static_cast<double>(terms_ * each);
    require(values <= kMostValues, "n_resamples of ", count_, " would hold ", values,
            " values; the limit is ", kMostValues);
    if (terms_ > 1) check_regression(covariates, graphs.size(), fit.ridge);
  }

  BootstrapResult run(double level) {
    BootstrapResult result;
    const Matrix estimate = fit_terms(loop_, result.converged);
    result.permutations = loop_.permutations();
    for (Index t = 0; t < terms_; ++t)
      result.estimate.push_back(loop_.to_graph(estimate.middleRows(t, 1)));
    const SerialBlas serial;
    const Matrix changes = changes_of_smoother(result);
    summarise(loop_.sample().is_labelled() ? by_reweighting(changes)
                                           : by_refitting(estimate, result.converged),
              entries_.to_columns(estimate), level, result);
    return result;
  }

 private:
  [[nodiscard]] Monitor& monitor() const { return loop_.sample().monitor(); }

  [[nodiscard]] Design design(std::span<const double> weights) const {
    return terms_ == 1 ? mean_design(graphs_.size())
                       : regression_design(covariates_, weights, ridge_);
  }

  Matrix fit_terms(AlignAndCompute& loop, bool& converged) const {
    LinearModel model(design(loop.weights()), loop.weights(), loop.shape(), fit_.match.node_weight);
    if (terms_ > 1 && !loop.sample().is_labelled())
      converged = fit_mean(loop, fit_.match.node_weight).converged;
    converged = loop.fit(model).converged && converged;
    return model.coefficients();
  }

  [[nodiscard]] std::vector<double> draw_weights(Index resample) const {
    Random random = Random(fit_.match.random_state).stream(-6, resample);
    std::vector<double> weights(loop_.weights().begin(), loop_.weights().end());
    for (const std::vector<Index>& block : blocks_) {
      const double factor = random.exponential();
      for (const Index g : block) weights[g] *= factor;
    }
    const double total = std::ranges::fold_left(weights, 0.0, std::plus());
    for (double& weight : weights) weight /= total;
    return weights;
  }

  /// From the graphs' values of an entry to its terms.
  [[nodiscard]] Matrix smoother(std::span<const double> weights) const {
    const Design fitted = design(weights);
    return Vector::Map(weights.data(), graphs_.size()).asDiagonal() * fitted.basis *
           fitted.to_coef.transpose();
  }

  /// The variance of a combination of the graphs, if each graph and each block has a noise of 1.
  [[nodiscard]] Eigen::ArrayXd variances_by_block(const Vector& factors) const {
    return Eigen::ArrayXd::NullaryExpr(std::ssize(blocks_), [&](Index b) {
      const auto own = factors(std::span(blocks_[b]));
      return own.squaredNorm() + std::pow(own.sum(), 2);
    });
  }

  /// For each term and resample. Reweighting moves a term too little if few graphs decide it, so
  /// this also finds the factor that would make up for that under equal noise.
  Matrix changes_of_smoother(BootstrapResult& result) {
    const Matrix usual = smoother(loop_.weights());
    Eigen::MatrixXd changes(graphs_.size(), terms_ * count_);
    Matrix variances(count_, terms_);
    parallel_for(count_, monitor(), [&](Index resample) {
      const Matrix change = smoother(draw_weights(resample)) - usual;
      changes(Eigen::indexing::all, Eigen::seqN(resample, terms_, count_)) = change;
      for (Index t = 0; t < terms_; ++t)
        variances(resample, t) = variances_by_block(change.col(t)).sum();
    });
    for (Index t = 0; t < terms_; ++t) {
      const Eigen::ArrayXd parts = variances_by_block(usual.col(t));
      const double seen = variances.col(t).mean() / parts.sum();
      inflation_.push_back(parts.sum() == 0 ? 1 : (seen > 1e-12 ? 1 / std::sqrt(seen) : kNaN));
      result.effective_size.push_back(1 / (parts / parts.sum()).square().sum());
    }
    return changes;
  }

  /// With a fixed alignment all resamples are one matrix product.
  [[nodiscard]] Deviations by_reweighting(const Matrix& changes) const {
    return [&changes, data = entries_.gather(loop_.sample())](Index first, const MatrixRef& out) {
      const auto rows = data.middleRows(first, out.rows());
      multiply(rows.colwise() - rows.col(0), changes, out);
    };
  }

  /// One graph whose layers are the terms in a basis in which distances are those of fitted values.
  [[nodiscard]] GraphArray stacked(const Matrix& terms, const Matrix& to_basis) const {
    const GraphShape shape = loop_.shape();
    const auto count = static_cast<int>(terms_);
    GraphArray graph({shape.nodes, shape.edge_dim * count, shape.node_dim * count});
    Matrix::Map(graph.values.data(), shape.values(), terms_) = (to_basis * terms).transpose();
    graph.roles = loop_.sample().slots().roles;
    return graph;
  }

  [[nodiscard]] Deviations by_refitting(const Matrix& estimate, bool& all_converged) const {
    const Matrix to_basis = design(loop_.weights())
                                .to_coef.triangularView<Eigen::Upper>()
                                .solve(Matrix::Identity(terms_, terms_));
    const GraphArray target = stacked(estimate, to_basis);
    Matrix all = large_matrix(entries_.size(), terms_ * count_);
    std::atomic<bool> cut_short = false;
    monitor().begin("resampling", count_);
    parallel_for(count_, monitor(), [&](Index resample) {
      FitOptions options = fit_;
      options.match.random_state = hash_of(fit_.match.random_state, resample);
      AlignAndCompute loop(graphs_, draw_weights(resample), options, monitor().for_inner_call());
      bool converged = true;
      const Matrix found = fit_terms(loop, converged);
      if (!converged) cut_short = true;
      const Permutation p =
          match(target, stacked(found, to_basis), options.match, {}, monitor().for_inner_call())
              .permutation;
      Matrix laid(terms_, found.cols());
      for (Index t = 0; t < terms_; ++t) {
        permute_into(GraphView::of_flat(loop.shape(), found.row(t).data()), p, laid.row(t).data());
      }
      all(Eigen::indexing::all, Eigen::seqN(resample, terms_, count_)) =
          entries_.to_columns(laid - estimate);
      monitor().advance();
    });
    all_converged = all_converged && !cut_short;
    return [all = std::move(all)](Index first, MatrixRef out) {
      out = all.middleRows(first, out.rows());
    };
  }

  void summarise(const Deviations& deviations, const Matrix& estimate, double level,
                 BootstrapResult& result) const {
    Matrix errors(entries_.size(), terms_);
    Matrix lower = estimate;
    Matrix upper = estimate;
    // On average, the r-th smallest of m values has r / (m + 1) of their distribution below it.
    const Index rank = std::clamp<Index>(
        std::llround(static_cast<double>(count_ + 1) * (1 - level) / 2), 1, count_ / 2);
    Matrix squares(count_blocks(entries_.size(), kEntryBlock), terms_ * count_);
    parallel_blocks(entries_.size(), kEntryBlock, monitor(), [&](Index begin, Index end) {
      Matrix part(end - begin, terms_ * count_);
      deviations(begin, part);
      for (Index t = 0; t < terms_; ++t) part.middleCols(t * count_, count_) *= inflation_[t];
      squares.row(begin / kEntryBlock).setZero();
      for (Index e = begin; e < end; ++e) {
        squares.row(begin / kEntryBlock) += entries_.weights()[e] * part.row(e - begin).cwiseAbs2();
        for (Index t = 0; t < terms_; ++t) {
          auto values = part.row(e - begin).segment(t * count_, count_);
          errors(e, t) = std::sqrt((values.array() - values.mean()).square().sum() /
                                   static_cast<double>(count_ - 1));
          const auto [low, high] =
              tails({values.data(), values.data() + count_}, rank, values.mean(), errors(e, t));
          lower(e, t) += low;
          upper(e, t) += high;
        }
      }
    });
    result.distances = squares.colwise().sum().cwiseSqrt().reshaped(count_, terms_);
    for (Index t = 0; t < terms_; ++t) {
      const double norm = entries_.weights().dot(estimate.col(t).cwiseAbs2());
      result.relative_error.push_back(
          norm > 0 ? std::sqrt(result.distances.col(t).cwiseAbs2().mean() / norm) : kNaN);
      result.std.push_back(loop_.to_graph(entries_.to_rows(errors.col(t))));
      result.lower.push_back(loop_.to_graph(entries_.to_rows(lower.col(t))));
      result.upper.push_back(loop_.to_graph(entries_.to_rows(upper.col(t))));
    }
  }

  /// The `rank`-th smallest and largest. Those mostly lie well out, so the far values are first
  /// moved to the front, without branches.
  static std::pair<double, double> tails(std::span<double> values, Index rank, double mean,
                                         double spread) {
    if (!(spread > 0)) return {mean, mean};
    Index far = 0;
    Index below = 0;
    for (double& value : values) {
      const double offset = value - mean;
      std::swap(value, values[far]);
      far += std::abs(offset) > 1.4 * spread ? 1 : 0;
      below += offset < -1.4 * spread ? 1 : 0;
    }
    if (below >= rank && far - below >= rank) values = values.first(far);
    std::ranges::partial_sort(values, values.begin() + rank);
    const double low = values[rank - 1];
    std::ranges::partial_sort(values, values.begin() + rank, std::greater());
    return {low, values[rank - 1]};
  }

  const Covariates& covariates_;
  const Population& graphs_;
  const GraphRegressionOptions& fit_;
  AlignAndCompute loop_;
  Entries entries_;
  std::vector<std::vector<Index>> blocks_;
  Index terms_;
  Index count_;
  double ridge_;
  std::vector<double> inflation_;
};

}  // namespace

BootstrapResult bootstrap(const Covariates& covariates, const Population& graphs,
                          const BootstrapOptions& options, const GraphRegressionOptions& fit,
                          std::span<const double> sample_weight, const Progress& progress) {
  require(options.level > 0 && options.level < 1, "level must be between 0 and 1; got ",
          options.level);
  return Resampler(covariates, graphs, options, fit, sample_weight, progress).run(options.level);
}

}  // namespace graphmetry
