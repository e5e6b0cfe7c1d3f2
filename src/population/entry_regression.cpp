#include "population/entry_regression.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "kernels/point_features.hpp"

namespace graphmetry {
namespace {

constexpr double kPriorGraphs = 0.5;
/// For least squares the prior only stands in where no graph has the entry.
constexpr double kFaintPrior = 1e-9;
constexpr double kLeastRidge = 1e-8;
/// A start that grows along a covariate must predict past the graphs that it has, and loses its way
/// if the slopes lag. So a fit to some of the graphs has this part of the ridge.
constexpr double kGrowingRidge = 0.2;
constexpr int kMostSteps = 200;
/// The error after a Newton step is about the square of the step.
constexpr double kSmallStep = 1e-4;
constexpr int kTuningRounds = 12;
constexpr Index kWorkPerValue = 60;

}  // namespace

double linked(Link link, double mean) {
  return link == Link::identity ? mean : std::log(link == Link::log ? mean : mean / (1 - mean));
}

double unlinked(Link link, double predictor) {
  return link == Link::identity ? predictor
         : link == Link::log    ? std::exp(predictor)
                                : 1 / (1 + std::exp(-predictor));
}

/// Newton's method for one entry after another.
class EntryRegression::Solver {
 public:
  explicit Solver(EntryRegression& model)
      : model_(model),
        design_(model.active_design_),
        link_(model.link_),
        ridge_(model.ridge_ * (model.graphs_ < model.most_graphs_ ? kGrowingRidge : 1)),
        zeros_(Eigen::ArrayXd::Zero(design_.rows())) {}

  void solve(Index entry) {
    set_problem(entry);
    Vector terms = model_.terms_.row(entry);
    // Without covariates, or with none yet, the best constant is known.
    if (terms.size() == 1 || std::isnan(terms[0]))
      terms[0] = linked(link_, (weights_ * values_).sum() / weights_.sum());
    predictor_ = design_ * terms;
    for (int iteration = 0; iteration < kMostSteps; ++iteration) {
      expect();
      Vector gradient = design_.transpose() * (weights_ * (values_ - means_)).matrix();
      gradient.tail(terms.size() - 1) -= ridge_ * terms.tail(terms.size() - 1);
      const Vector step = factor_.solve(gradient);
      change_ = design_ * step;
      // This damping is sure to descend, since the third derivatives are bounded by the second.
      const double largest = link_ == Link::identity ? 0 : change_.abs().maxCoeff();
      const double share = largest > kSmallStep ? std::log1p(largest) / largest : 1;
      terms += share * step;
      predictor_ += share * change_;
      if (largest <= kSmallStep) break;
    }
    means_ += variances_ * change_;
    model_.terms_.row(entry) = terms;
    summarise(entry, terms);
  }

 private:
  void set_problem(Index entry) {
    const double usual = model_.usual_[entry];
    const double prior = (link_ == Link::identity ? kFaintPrior : kPriorGraphs) / model_.graphs_;
    values_ = model_.data_(entry, model_.active_).array();
    if (link_ == Link::log) {
      weights_ = model_.weights_;
      values_ += prior * std::min(1.0, usual);
      return;
    }
    weights_.setOnes(values_.size());
    if (model_.seen_.size() > 0) weights_ = model_.seen_(entry, model_.active_).array();
    values_ = (weights_ * values_ + prior * usual) / (weights_ + prior);
    weights_ = model_.weights_ * (weights_ + prior);
  }

  /// The means, their variances and the Hessian at the present predictor.
  void expect() {
    if (link_ == Link::identity) {
      means_ = predictor_;
      variances_.setOnes(means_.size());
    } else {
      const double top = link_ == Link::log ? std::min(predictor_.maxCoeff(), 600.0) : 0;
      small_ = link_ == Link::log ? predictor_ : Eigen::ArrayXd(-predictor_.abs());
      kernels::exponentials(zeros_.data(), -top, small_.size(), small_.data());
      if (link_ == Link::log) {
        variances_ = means_ = small_ * std::exp(top);
      } else {
        means_ = (1 + small_).inverse();
        variances_ = small_ * means_.square();
        means_ = (predictor_ < 0).select(small_ * means_, means_);
      }
    }
    const Index size = design_.cols();
    hessian_.resize(size, size);
    for (Index a = 0; a < size; ++a) {
      change_ = weights_ * variances_ * design_.col(a).array();
      for (Index b = a; b < size; ++b) hessian_(b, a) = change_.matrix().dot(design_.col(b));
    }
    hessian_.diagonal().tail(size - 1).array() += ridge_;
    factor_.compute(hessian_);
  }

  [[nodiscard]] double deviance() const {
    if (link_ == Link::identity) return (weights_ * (values_ - means_).square()).sum();
    const Eigen::ArrayXd losses =
        link_ == Link::log
            ? Eigen::ArrayXd(means_ - values_ + values_ * (values_.log() - predictor_))
            : Eigen::ArrayXd((1 - means_.min(1 - means_)).log() * -1 + predictor_.max(0) -
                             values_ * predictor_);
    return std::max(0.0, 2 * (weights_ * losses).sum());
  }

  void summarise(Index entry, const Vector& terms) {
    const Index slopes = terms.size() - 1;
    const Eigen::MatrixXd inverse =
        factor_.solve(Eigen::MatrixXd::Identity(1 + slopes, 1 + slopes));
    change_ = weights_ * (design_ * inverse).cwiseProduct(design_).rowwise().sum().array();
    if (design_.rows() < model_.design_.rows())
      model_.left_out_.row(entry) = model_.design_ * terms;
    model_.left_out_(entry, model_.active_) =
        predictor_ - change_ * (values_ - means_) / (1 - change_ * variances_).max(1e-12);
    const double free =
        static_cast<double>(slopes) - ridge_ * inverse.diagonal().tail(slopes).sum();
    model_.statistics_.row(entry) << deviance(), terms.tail(slopes).squaredNorm(), free,
        (weights_ * (values_ - means_).square() / variances_.max(1e-300)).sum(),
        std::max(0.0, weights_.sum() - 1 - free);
  }

  EntryRegression& model_;
  const Eigen::MatrixXd& design_;
  Link link_;
  double ridge_;
  Eigen::ArrayXd zeros_, values_, weights_, predictor_, means_, variances_, change_, small_;
  Eigen::MatrixXd hessian_;
  Eigen::LDLT<Eigen::MatrixXd> factor_;
};

EntryRegression::EntryRegression(Link link, const Standardized& covariates,
                                 std::span<const double> weights, Vector usual,
                                 std::optional<double> ridge, Monitor& monitor)
    : link_(link),
      covariates_(covariates),
      design_(covariates.values.rows(), 1 + covariates.values.cols()),
      usual_(std::move(usual)),
      tunes_(!ridge),
      ridge_(std::max(ridge.value_or(1), kLeastRidge)),
      monitor_(monitor),
      terms_(Matrix::Zero(usual_.size(), design_.cols())),
      left_out_(Matrix::Zero(usual_.size(), design_.rows())),
      statistics_(Matrix::Zero(usual_.size(), kStatistics)) {
  design_.col(0).setOnes();
  design_.rightCols(covariates.values.cols()) = covariates.values;
  weigh(weights);
  for (Index e = 0; e < usual_.size(); ++e) {
    const double constant = linked(link, usual_[e]);
    terms_(e, 0) = std::isinf(constant) ? constant : std::nan("");
  }
}

void EntryRegression::weigh(std::span<const double> weights) {
  active_.clear();
  for (Index g = 0; g < design_.rows(); ++g) {
    if (weights[g] > 0) active_.push_back(g);
  }
  graphs_ = static_cast<double>(active_.size());
  most_graphs_ = std::max(most_graphs_, graphs_);
  active_design_ = design_(active_, Eigen::indexing::all);
  weights_ = graphs_ * Eigen::ArrayXd::Map(weights.data(), design_.rows())(active_);
  data_.resize(0, 0);
}

void EntryRegression::solve(const std::vector<Index>& entries) {
  const Index work = std::ssize(entries) * design_.size() * kWorkPerValue;
  parallel_blocks(std::ssize(entries), 4 * rows_per_block(std::ssize(entries), work), monitor_,
                  [&](Index begin, Index end) {
                    Solver solver(*this);
                    for (Index i = begin; i < end; ++i) {
                      if (!std::isinf(terms_(entries[i], 0))) solver.solve(entries[i]);
                    }
                  });
}

void EntryRegression::refit(const ConstMatrixRef& data, const ConstMatrixRef& seen) {
  std::vector<Index> changed;
  for (Index e = 0; e < data.rows(); ++e) {
    if (data_.size() == 0 || data.row(e) != data_.row(e) ||
        (seen.size() > 0 && seen.row(e) != seen_.row(e)))
      changed.push_back(e);
  }
  data_ = data;
  seen_ = seen;
  solve(changed);
}

void EntryRegression::tune() {
  std::vector<Index> all(terms_.rows());
  std::ranges::iota(all, 0);
  for (int round = 0; tunes_ && design_.cols() > 1 && round < kTuningRounds; ++round) {
    const Eigen::RowVectorXd sums = statistics_.colwise().sum();
    const double spread = sums[kFreedom] > 0 ? sums[kPearson] / sums[kFreedom] : 1;
    const double dispersion = link_ == Link::logit ? 1
                              : link_ == Link::log ? std::max(1.0, spread)
                                                   : spread;
    if (!(sums[kSlopes] > 0)) return;
    const double before = std::exchange(
        ridge_, std::clamp(dispersion * sums[kFreeSlopes] / sums[kSlopes], 1e-3, 1e9));
    solve(all);
    if (std::abs(std::log(ridge_ / before)) < 0.05) return;
  }
}

Vector EntryRegression::fitted(Index graph) const {
  return (terms_ * design_.row(graph).transpose()).unaryExpr([&](double value) {
    return unlinked(link_, value);
  });
}

Matrix EntryRegression::coefficients() const {
  Matrix own = terms_;
  auto slopes = own.rightCols(own.cols() - 1);
  slopes = slopes * covariates_.scales.cwiseInverse().asDiagonal();
  own.col(0) -= slopes * covariates_.centres;
  return own;
}

}  // namespace graphmetry
