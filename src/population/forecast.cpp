#include "graphmetry/population/forecast.hpp"

#include <Eigen/QR>
#include <cmath>
#include <numeric>

#include "core/blocks.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/memory.hpp"
#include "population/linear_model.hpp"
#include "population/newcomer.hpp"
#include "population/sample_model.hpp"
#include "population/schedule.hpp"

namespace graphmetry {
namespace {

constexpr int kMostSteps = 100'000;

Index fewest_graphs(const std::vector<int>& lags) {
  require(!lags.empty() && lags[0] >= 1 &&
              std::ranges::adjacent_find(lags, std::greater_equal()) == lags.end(),
          "the lags must be positive and rising, and there must be one");
  return Index{lags.back()} + 2;
}

/// Whether the graphs from `first` to `last` exist, and follow each other without a gap.
bool is_unbroken(const ForecastOptions& options, Index first, Index last) {
  return first >= 0 &&
         std::ranges::none_of(options.breaks, [&](Index at) { return first < at && at <= last; });
}

/// The graphs before `end` that can be forecast from all their lags.
std::vector<Index> responses_before(Index end, const ForecastOptions& options) {
  std::vector<Index> times;
  for (Index t = 0; t < end; ++t) {
    if (is_unbroken(options, t - options.lags.back(), t)) times.push_back(t);
  }
  return times;
}

class LaggedModel final : public SampleModel {
 public:
  LaggedModel(const std::vector<int>& lags, const std::vector<Index>& responses)
      : lags_(lags), responses_(responses) {}

  double refit(const AlignedSample& sample) override {
    const Index count = sample.size();
    const GraphShape shape = sample.shape();
    const Index terms = std::ssize(lags_);
    graphs_.resize(count, shape.values());
    means_.resize(count + 1, shape.values());
    const Index block = rows_per_block(count, count * shape.values());
    parallel_rows(
        count, sample.monitor(), [&](int t) { sample.write_aligned(t, graphs_.row(t).data()); },
        block);
    means_.row(0) = graphs_.row(0);
    for (Index t = 0; t < count; ++t)
      means_.row(t + 1) = means_.row(t) + (graphs_.row(t) - means_.row(t)) / (t + 1);

    std::vector<Eigen::MatrixXd> grams(responses_.size());
    parallel_rows(
        std::ssize(grams), sample.monitor(),
        [&](int row) {
          const Index t = responses_[row];
          Matrix rows(1 + terms, shape.values());
          for (Index l = 0; l <= terms; ++l)
            rows.row(l) = graphs_.row(l == 0 ? t : t - lags_[l - 1]) - means_.row(t);
          rows.rightCols(shape.node_values()) *= std::sqrt(sample.options().node_weight);
          grams[row] = rows.lazyProduct(rows.transpose());
        },
        block);
    const Eigen::MatrixXd gram = std::accumulate(grams.begin() + 1, grams.end(), grams[0]);
    const double unit = std::max(gram.trace(), 1e-300);
    Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXd> solver;
    coef_ = solver.setThreshold(1e-10)
                .compute(gram.bottomRightCorner(terms, terms) / unit)
                .solve(gram.col(0).tail(terms) / unit);
    return std::max(0.0, gram(0, 0) - gram.col(0).tail(terms).dot(coef_)) /
           static_cast<double>(grams.size());
  }

  void write_fitted(Index graph, double* row) const override {
    auto out = Eigen::RowVectorXd::Map(row, graphs_.cols());
    out = graphs_.row(graph);
    if (std::ranges::binary_search(responses_, graph)) out -= residual(graph);
  }

  /// A graph is a response once, a lag in some later residuals, and part of the means of all those.
  /// The last is summed up by aiming at the whole mean.
  void write_target(Index graph, double* row) const override {
    const auto mean = means_.row(graphs_.rows());
    const auto rest = [&](Index t, Index without) {
      Eigen::RowVectorXd sum = Eigen::RowVectorXd::Zero(graphs_.cols());
      if (t != without) sum += graphs_.row(t) - mean;
      for (Index l = 0; l < coef_.size(); ++l) {
        if (t - lags_[l] != without && t >= lags_[l])
          sum -= coef_[l] * (graphs_.row(t - lags_[l]) - mean);
      }
      return sum;
    };
    auto out = Eigen::RowVectorXd::Map(row, graphs_.cols());
    out = -rest(graph, graph);
    double weight = 1;
    for (Index l = 0; l < coef_.size() && graph + lags_[l] < graphs_.rows(); ++l) {
      out += coef_[l] * rest(graph + lags_[l], graph);
      weight += coef_[l] * coef_[l];
    }
    out = out / weight + mean;
  }

  /// The fewest that keep a graph apart from those of the same residual.
  [[nodiscard]] int turns() const override {
    for (int turns = 2;; ++turns) {
      std::vector<int> taken(turns);
      taken[0] = 1;
      if (std::ranges::none_of(lags_, [&](int lag) { return taken[lag % turns]++ > 0; }))
        return turns;
    }
  }

  [[nodiscard]] Index longest() const { return lags_.back(); }
  [[nodiscard]] const Vector& coef() const { return coef_; }
  [[nodiscard]] Matrix mean() const { return means_.bottomRows(1); }

 private:
  [[nodiscard]] Eigen::RowVectorXd residual(Index t) const {
    Eigen::RowVectorXd left = graphs_.row(t) - means_.row(t);
    for (Index l = 0; l < coef_.size(); ++l)
      left -= coef_[l] * (graphs_.row(t - lags_[l]) - means_.row(t));
    return left;
  }

  const std::vector<int>& lags_;
  const std::vector<Index>& responses_;
  Matrix graphs_;
  Matrix means_;  ///< Of the graphs before each time.
  Vector coef_;
};

/// Lays each graph over the one before it, all at once, and then carries the changes forward.
void chain(AlignedSample& sample) {
  const GraphShape shape = sample.shape();
  std::vector<Permutation> steps(sample.size(), identity_permutation(shape.nodes));
  std::vector<std::unique_ptr<Matcher>> matchers(num_threads());
  parallel_for(sample.size() - 1, static_cast<int>(matchers.size()), sample.monitor(),
               [&](Index t, int worker) {
                 if (!matchers[worker]) matchers[worker] = make_matcher(sample.options());
                 const Matrix before = sample.aligned(t);
                 const Matrix after = sample.aligned(t + 1);
                 steps[t + 1] = matchers[worker]
                                    ->align({.target = GraphView::of_flat(shape, before.data()),
                                             .graph = GraphView::of_flat(shape, after.data()),
                                             .roles = sample.slots().roles,
                                             .share = share_among(sample.size(), 4 * kRefineShare),
                                             .tentative = true,
                                             .seed = hash_of(sample.options().random_state, t)},
                                            sample.monitor())
                                    .permutation;
               });
  for (Index t = 1; t < sample.size(); ++t) {
    steps[t] = compose(steps[t], steps[t - 1]);
    sample.reseat({&t, 1}, steps[t]);
  }
}

Autoregression fit_series(const Population& series, const ForecastOptions& options,
                          GraphArray& plain_mean, const Progress& progress) {
  AlignAndCompute loop(series, {}, options, progress);
  const Index fewest = fewest_graphs(options.lags);
  require(series.size() >= fewest, "a lag of ", options.lags.back(), " needs a series of at least ",
          fewest, " graphs; got ", series.size());
  const std::vector<Index> responses = responses_before(series.size(), options);
  require(responses.size() >= 2, "the series has too many gaps for a lag of ", options.lags.back());
  AlignedSample& sample = loop.sample();
  plain_mean = fit_mean(loop, options.match.node_weight).mean;
  LaggedModel model(options.lags, responses);
  Autoregression result{loop.fit(model, {[&] { chain(sample); }}),
                        {model.coef().begin(), model.coef().end()},
                        loop.to_graph(model.mean()),
                        {}};
  for (Index t = 0; t < series.size(); ++t) {
    if (!std::ranges::binary_search(responses, t)) result.distances[t] = std::nan("");
  }
  result.loss *= static_cast<double>(series.size()) / static_cast<double>(responses.size());
  for (Index t = series.size() - model.longest(); t < series.size(); ++t)
    result.recent.push_back(loop.to_graph(sample.aligned(t)));
  return result;
}

}  // namespace

Autoregression autoregression(const Population& series, const ForecastOptions& options,
                              const Progress& progress) {
  GraphArray unused;
  return fit_series(series, options, unused, progress);
}

Matrix forecast(const GraphView& mean, std::span<const GraphView> recent, std::span<const int> lags,
                std::span<const double> coef, int steps) {
  require(steps >= 1 && steps <= kMostSteps, "steps must be from 1 to ", kMostSteps, "; got ",
          steps);
  const Index known = std::ssize(recent);
  require(fewest_graphs({lags.begin(), lags.end()}) == known + 2 && lags.size() == coef.size(),
          "the lags do not fit the coefficients and the recent graphs");
  const auto row_of = [&](const GraphView& graph) -> Eigen::RowVectorXd {
    require(graph.shape == mean.shape, "the recent graphs and the mean differ in shape");
    return Eigen::RowVectorXd::Map(copy_of(graph).values.data(), mean.shape.values());
  };
  const Eigen::RowVectorXd centre = row_of(mean);
  Matrix rows = Matrix::Zero(known + steps, mean.shape.values());
  for (Index t = 0; t < known; ++t) rows.row(t) = row_of(recent[t]) - centre;
  for (Index t = known; t < rows.rows(); ++t) {
    for (std::size_t l = 0; l < lags.size(); ++l) rows.row(t) += coef[l] * rows.row(t - lags[l]);
    require(rows.row(t).allFinite(), "the forecast overflows after ", t - known,
            " steps, since the fitted series grows");
  }
  return rows.bottomRows(steps).rowwise() + centre;
}

RollingForecast rolling_forecast(const Population& series, const RollingOptions& rolling,
                                 const ForecastOptions& options, const Progress& progress) {
  const Index fewest = fewest_graphs(options.lags);
  require(rolling.horizon >= 1 && rolling.stride >= 1, "horizon and stride must be positive; got ",
          rolling.horizon, " and ", rolling.stride);
  const Index initial = rolling.initial ? *rolling.initial : std::max(fewest, series.size() / 2);
  require(initial >= fewest, "initial must be at least ", fewest, " for these lags; got ", initial);
  require(initial + rolling.horizon <= series.size(), "a first fit to ", initial,
          " graphs and a horizon of ", rolling.horizon, " need a longer series; it has ",
          series.size());
  validate(options.match);
  RollingForecast result;
  for (Index t = initial + rolling.horizon - 1; t < series.size(); t += rolling.stride) {
    const Index known = t + 1 - rolling.horizon;
    if (is_unbroken(options, known - options.lags.back(), t) &&
        responses_before(known, options).size() >= 2)
      result.times.push_back(t);
  }
  require(!result.times.empty(), "every forecast would reach across a gap in the series");
  result.distances = result.last_distances = result.mean_distances =
      std::vector<double>(result.times.size());
  Monitor monitor(progress);
  for_each_newcomer(
      std::ssize(result.times), options.match, monitor, [&](Index i, Newcomer& graph) {
        std::vector<Index> past(result.times[i] + 1 - rolling.horizon);
        std::ranges::iota(past, 0);
        GraphArray mean;
        const Autoregression model =
            fit_series(series.subset(past), options, mean, monitor.for_inner_call());
        GraphArray next = model.mean;
        const Matrix rows =
            forecast(model.mean, views_of(model.recent), options.lags, model.coef, rolling.horizon);
        std::copy_n(rows.bottomRows(1).data(), rows.cols(), next.values.begin());
        const auto distance = [&](const GraphView& guess) {
          return std::sqrt(graph.lay_over({&guess, 1}, series.graphs(), result.times[i]));
        };
        result.distances[i] = distance(next);
        result.last_distances[i] = distance(model.recent.back());
        result.mean_distances[i] = distance(mean);
      });
  return result;
}

}  // namespace graphmetry
