#include "graphmetry/signal/impute.hpp"

#include <cmath>

#include "core/log_search.hpp"
#include "graphmetry/core/error.hpp"
#include "signal/checks.hpp"
#include "signal/impute/calibration.hpp"
#include "signal/impute/holdout.hpp"
#include "signal/impute/unknown_levels.hpp"

namespace graphmetry {
namespace {

/// Where the search begins, and what is used if no reading can be hidden.
constexpr Couplings kTypical{1, 3};
constexpr double kLeastCoupling = 1e-3;
constexpr double kMostCoupling = 1e3;

// Of the solves that only compare couplings, and of the one that is returned.
constexpr double kTrialTolerance = 1e-3;
constexpr double kFinalTolerance = 1e-8;

// Readings are hidden afresh until there are enough outages to learn from, or it would take too
// long.
constexpr Index kEnoughOutages = 3000;
constexpr Index kMostFolds = 8;
constexpr Index kMostFoldEntries = 1'000'000;

constexpr int kSamples = 16;

/// The model of a table in which some readings are hidden.
class Fold {
 public:
  Fold(const Graph& graph, const Matrix& truth, Matrix readings, Monitor& monitor)
      : truth_(truth), field_(graph, std::move(readings), monitor) {}

  double squared_error(const Couplings& couplings) {
    field_.fit(couplings, kTrialTolerance);
    double sum = 0;
    for_each_error([&](Index /*gap*/, double error) { sum += error * error; });
    return sum;
  }

  /// Under the last couplings.
  [[nodiscard]] std::vector<Calibration::Case> cases(std::uint64_t seed) const {
    const Vector variances = field_.variances(kSamples, seed);
    std::vector<Calibration::Case> found;
    for_each_error([&](Index gap, double error) {
      found.push_back({field_.gaps()[gap], std::abs(error) / std::sqrt(variances[gap])});
    });
    return found;
  }

 private:
  /// A node with all its readings hidden is judged without its level, which has a model of its own.
  template <class Visit>
  void for_each_error(const Visit& visit) const {
    const std::vector<GapField::Gap>& gaps = field_.gaps();
    const auto error = [&](Index k) { return field_.mean(k) - truth_(gaps[k].node, gaps[k].time); };
    double level = 0;
    for (Index k = 0; k < std::ssize(gaps); ++k) {
      if (gaps[k].distance == 0 && gaps[k].time == 0) {
        const Eigen::ArrayXd errors =
            Eigen::ArrayXd::NullaryExpr(truth_.cols(), [&](Index t) { return error(k + t); });
        level =
            errors.isNaN().select(0, errors).sum() / static_cast<double>((!errors.isNaN()).count());
      }
      if (!std::isnan(error(k))) visit(k, error(k) - (gaps[k].distance == 0 ? level : 0));
    }
  }

  const Matrix& truth_;
  GapField field_;
};

struct Validation {
  Couplings couplings;
  Calibration calibration;
  double rmse;
};

Validation validate(const Graph& graph, const Matrix& readings, const ImputeOptions& options,
                    Monitor& monitor) {
  monitor.begin("choosing the smoothing", 0);
  std::vector<Holdout> holdouts;
  const Index most_folds = std::clamp<Index>(kMostFoldEntries / readings.size(), 1, kMostFolds);
  for (Index outages = 0; outages < kEnoughOutages && std::ssize(holdouts) < most_folds;) {
    holdouts.push_back(
        hide_like_gaps(readings, Random(options.random_state).stream(holdouts.size())));
    outages += holdouts.back().outages;
  }
  const Index count = std::ssize(holdouts);
  std::vector<std::optional<Fold>> folds(count);
  parallel_for(count, monitor, [&](Index f) {
    folds[f].emplace(graph, readings, std::move(holdouts[f].readings), monitor);
  });
  const auto squared_error = [&](const Couplings& couplings) {
    Vector sums(count);
    parallel_for(count, monitor, [&](Index f) { sums[f] = folds[f]->squared_error(couplings); });
    return sums.sum();
  };

  Couplings best{options.value_coupling.value_or(kTypical.value),
                 options.change_coupling.value_or(kTypical.change)};
  // Searches along the line on which the logarithms of the couplings move at these rates.
  const auto search = [&](double value_rate, double change_rate, double factor) {
    const auto moved = [&](double ratio) -> Couplings {
      const auto move = [&](const std::optional<double>& given, double from, double rate) {
        return given.value_or(
            std::clamp(from * std::pow(ratio, rate), kLeastCoupling, kMostCoupling));
      };
      return {move(options.value_coupling, best.value, value_rate),
              move(options.change_coupling, best.change, change_rate)};
    };
    best = moved(minimize_on_log_scale([&](double ratio) { return squared_error(moved(ratio)); },
                                       {1, factor, kLeastCoupling, kMostCoupling}));
  };
  if (!options.value_coupling || !options.change_coupling) {
    search(1, 1, 3);
    search(0.5, -0.5, 4);
    search(1, 1, 2);
  }
  const double error = squared_error(best);

  monitor.begin("calibrating the error bars", 0);
  std::vector<std::vector<Calibration::Case>> parts(count);
  parallel_for(count, monitor,
               [&](Index f) { parts[f] = folds[f]->cases(hash_of(options.random_state, f)); });
  std::vector<Calibration::Case> cases;
  for (const auto& part : parts) cases.insert(cases.end(), part.begin(), part.end());
  const double rmse = std::sqrt(error / static_cast<double>(cases.size()));
  return {best, {graph.n_nodes(), std::move(cases)}, rmse};
}

/// Adds a level and its uncertainty to the series of the nodes that never reported.
void place_silent_nodes(const Graph& graph, const Matrix& readings, double unit, std::uint64_t seed,
                        ImputeResult& result, Monitor& monitor) {
  const Eigen::Array<bool, Eigen::Dynamic, 1> silent = readings.array().isNaN().rowwise().all();
  if (!silent.any()) return;
  const Vector means = (result.values / unit).colwise().mean();
  const Levels levels = infer_levels(graph, silent.select(std::nan(""), means), seed, monitor);
  result.converged &= levels.converged;
  const Vector shifts = silent.select(levels.means - means, 0) * unit;
  for (Index time = 0; time < result.values.rows(); ++time) {
    for (Index node = 0; node < silent.size(); ++node) {
      if (!silent[node]) continue;
      result.values(time, node) += shifts[node];
      result.std(time, node) =
          std::hypot(result.std(time, node), unit * std::sqrt(levels.variances[node]));
    }
  }
}

void check_table(const Graph& graph, const ConstMatrixRef& table, const ImputeOptions& options) {
  graph.require_positive("imputing");
  require(table.cols() == graph.n_nodes(), "the graph has ", graph.n_nodes(),
          " nodes, but the table is ", table.rows(), " x ", table.cols(),
          "; it needs a row for each time and a column for each node");
  require(table.size() <= kMaxSparseSize, "the table has ", table.size(), " entries; the limit is ",
          kMaxSparseSize);
  for (Index time = 0; time < table.rows(); ++time) {
    for (int node = 0; node < table.cols(); ++node) {
      if (!std::isinf(table(time, node))) continue;
      reject("the table is infinite in row ", time, " at node ", graph.describe(node),
             "; mark a gap with NaN");
    }
  }
  if (options.value_coupling) check_positive(*options.value_coupling, "value_coupling");
  if (options.change_coupling) check_not_negative(*options.change_coupling, "change_coupling");
}

}  // namespace

ImputeResult impute(const Graph& graph, const ConstMatrixRef& table, const ImputeOptions& options,
                    const Progress& progress) {
  check_table(graph, table, options);
  const double unknown = std::nan("");
  ImputeResult result{table, table.array().isNaN().select(table, 0),
                      options.value_coupling.value_or(unknown),
                      options.change_coupling.value_or(unknown), unknown};
  if (!table.hasNaN() || table.array().isNaN().all()) return result;
  Monitor monitor(progress);
  const double unit = unit_of(table);
  const Matrix readings = table.transpose() / unit;
  const Validation validation = validate(graph, readings, options, monitor);
  result.value_coupling = validation.couplings.value;
  result.change_coupling = validation.couplings.change;
  result.validation_rmse = validation.rmse * unit;

  monitor.begin("filling the gaps", 0);
  GapField field(graph, readings, monitor);
  result.converged = field.fit(validation.couplings, kFinalTolerance);
  const Vector variances = field.variances(kSamples, options.random_state);
  for (Index k = 0; k < variances.size(); ++k) {
    const GapField::Gap& gap = field.gaps()[k];
    result.values(gap.time, gap.node) = field.mean(k) * unit;
    result.std(gap.time, gap.node) = validation.calibration.deviation(gap, variances[k]) * unit;
  }
  place_silent_nodes(graph, readings, unit, options.random_state, result, monitor);
  return result;
}

}  // namespace graphmetry
