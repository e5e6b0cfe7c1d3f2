#include "graphmetry/signal/reconstruct.hpp"

#include <cmath>
#include <limits>
#include <map>

#include "core/checks.hpp"
#include "core/log_search.hpp"
#include "core/numbers.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "signal/checks.hpp"
#include "signal/random_signs.hpp"
#include "signal/sampling/penalised_decoder.hpp"

namespace graphmetry {
namespace {

/// Beyond this the automatic choice does without eigenvectors.
constexpr double kMostBasisWork = 4e9;
/// On a graph with more entries, L^2 is not tried, and ample samples for each eigenvector spare the
/// comparison of the decoders.
constexpr Index kLargeGraph = 300'000;
constexpr Index kAmple = 5;
/// A direction in the band is unseen if the samples hold less than this part of the strongest.
constexpr double kUnseen = 1e-12;
/// A fit whose expected error is below this part of the values' mean square is exact.
constexpr double kExact = 1e-14;
/// With fewer spare samples a fit cannot be checked, and may raise the noise's variance only so
/// much.
constexpr double kFewestSpare = 4;
constexpr double kMostAmplification = 25;
constexpr double kSearchTolerance = 1e-2;
constexpr double kGammaRange = 1e6;

/// The samples, with the mean value at each in a unit near 1.
struct Readings : Samples {
  Matrix values;
  Eigen::RowVectorXd units;

  [[nodiscard]] Index size() const { return values.rows(); }

  /// Generalised cross-validation's estimate of the mean squared error at a left-out sample.
  [[nodiscard]] double risk(const ConstMatrixRef& residuals, double freedom_left) const {
    if (freedom_left <= 0) return kInfinity;
    return weights.dot(residuals.rowwise().squaredNorm()) / weights.sum() *
           std::pow(static_cast<double>(size()) / freedom_left, 2);
  }
};

Readings gather(const Graph& graph, std::span<const int> nodes, const ConstMatrixRef& values,
                const Vector& distribution) {
  const int n = graph.n_nodes();
  check_nodes(graph, nodes, "nodes");
  require(!nodes.empty(), "there are no samples");
  require(values.rows() == std::ssize(nodes), "there are ", nodes.size(), " nodes, but values for ",
          values.rows());
  require(distribution.size() == 0 || distribution.size() == n, "the graph has ", n,
          " nodes, but the distribution has ", distribution.size());
  const Vector shares =
      distribution.size() > 0 ? checked_distribution(distribution) : Vector::Constant(n, 1.0 / n);
  std::map<int, std::vector<Index>> rows_of;
  for (Index row = 0; row < values.rows(); ++row) {
    require(values.row(row).allFinite(), "a value at node ", graph.describe(nodes[row]),
            " is not finite; leave the node out, or use interpolate");
    require(shares[nodes[row]] > 1e-100, "node ", graph.describe(nodes[row]),
            " is a sample, but has the probability 0");
    rows_of[nodes[row]].push_back(row);
  }
  Readings readings{{{}, Vector(rows_of.size()), {}},
                    Matrix(rows_of.size(), values.cols()),
                    Eigen::RowVectorXd(values.cols())};
  for (Index c = 0; c < values.cols(); ++c) readings.units[c] = unit_of(values.col(c));
  std::vector<bool> sampled(graph.components().count);
  for (const auto& [node, rows] : rows_of) {
    const Index place = std::ssize(readings.nodes);
    readings.nodes.push_back(node);
    readings.weights[place] = static_cast<double>(rows.size()) / shares[node];
    readings.values.row(place) =
        (values(rows, Eigen::indexing::all).array().rowwise() / readings.units.array())
            .colwise()
            .mean();
    sampled[graph.components().labels[node]] = true;
  }
  for (const int component : graph.components().labels)
    readings.unreached.push_back(!sampled[component]);
  return readings;
}

struct BandFit {
  Eigenpairs basis;
  Matrix coefficients;
  Index rank = 0;
  bool determined = true;
  double amplification = 0;  ///< The mean variance of the fit, for noise of variance 1.
  double risk = kInfinity;
};

BandFit fit_band(const Graph& graph, const Readings& readings, const ReconstructOptions& options,
                 const Progress& progress, Monitor& monitor) {
  BandFit fit{
      eigenpairs(graph, *options.k, {.tol = 1e-10, .random_state = options.random_state}, progress),
      {}};
  const Matrix rows = fit.basis.vectors(readings.nodes, Eigen::indexing::all);
  const Matrix weighted = (readings.weights / readings.weights.maxCoeff()).asDiagonal() * rows;
  const Eigenpairs gram = symmetric_eigenpairs(inner_products(weighted, rows, monitor), monitor);
  fit.rank = (gram.values.array() > kUnseen * gram.values.maxCoeff()).count();
  const Matrix seen = gram.vectors.rightCols(fit.rank);
  const Matrix inverse =
      seen * gram.values.tail(fit.rank).cwiseInverse().asDiagonal() * seen.transpose();
  // The second pass wins back the digits that the normal equations lose.
  Matrix residuals = readings.values;
  fit.coefficients.setZero(*options.k, residuals.cols());
  for (int pass = 0; pass < 2; ++pass) {
    const Matrix step = inverse * inner_products(weighted, residuals, monitor);
    fit.coefficients += step;
    subtract_tall_product(rows, step, residuals, monitor);
  }
  const Vector unseen =
      (fit.basis.vectors * gram.vectors.leftCols(*options.k - fit.rank)).rowwise().squaredNorm();
  for (int node = 0; node < graph.n_nodes(); ++node) {
    fit.determined =
        fit.determined && (readings.unreached[node] || unseen[node] < 1e-6 / graph.n_nodes());
  }
  fit.amplification =
      (inverse * inner_products(weighted, weighted, monitor)).cwiseProduct(inverse).sum() /
      graph.n_nodes();
  // Few samples may leave whole regions to be extrapolated, which no left-out sample shows.
  const auto size = static_cast<double>(readings.size());
  const double left = size - static_cast<double>(fit.rank);
  fit.risk = readings.risk(residuals, left);
  if (left > 0 && fit.risk > kExact)
    fit.risk *= std::max(1.0, (1 + fit.amplification) * left / size);
  if (left < kFewestSpare && fit.amplification > kMostAmplification && fit.risk > kExact)
    fit.risk = kInfinity;
  return fit;
}

/// Estimates the risk of a decoder from one solve: for the signals, or random mixtures of many, and
/// for random probes that tell how far the fit follows its samples.
class Validation {
 public:
  Validation(const Graph& graph, const Readings& readings, const ReconstructOptions& options,
             Monitor& monitor)
      : readings_(readings), max_iter_(options.max_iter) {
    const Index size = readings.size();
    const Index given = readings.values.cols();
    const Index entries = graph.weights().entries();
    // Where constants cost nothing, an offset would only use up the search's coarse tolerance.
    Matrix values = readings.values;
    if (graph.options().laplacian != Laplacian::normalized && !graph.is_signed() &&
        !options.response)
      values.rowwise() -= readings.values.colwise().mean();
    // Few samples need more probes, and a small graph can afford them.
    const Index panels =
        std::clamp<Index>(std::min<Index>(400 / size, 20'000 / (1 + entries)), 0, 4);
    signals_ = std::min(given, 4 + 4 * panels);
    columns_.resize(size, 8 + 8 * panels);
    columns_.leftCols(signals_) =
        signals_ == given
            ? values
            : Matrix(values *
                     random_signs<double>(given, 0, signals_, options.random_state, monitor) /
                     std::sqrt(signals_));
    columns_.rightCols(columns_.cols() - signals_) =
        readings.weights.cwiseSqrt().cwiseInverse().asDiagonal() *
        random_signs<double>(size, 64, columns_.cols() - signals_, options.random_state, monitor);
  }

  [[nodiscard]] double risk(PenalisedDecoder& decoder, double gamma) const {
    const Matrix residuals = -decoder.corrections(columns_, gamma, kSearchTolerance, max_iter_)
                                  .values(readings_.nodes, Eigen::indexing::all);
    const Index probes = columns_.cols() - signals_;
    const double left = readings_.weights.dot(
        residuals.rightCols(probes).cwiseProduct(columns_.rightCols(probes)).rowwise().mean());
    return readings_.risk(residuals.leftCols(signals_), left);
  }

 private:
  const Readings& readings_;
  int max_iter_;
  Index signals_;
  Matrix columns_;
};

struct Choice {
  int power;
  double gamma;
  double risk = kInfinity;
};

Choice choose_penalty(const Graph& graph, const Readings& readings,
                      const ReconstructOptions& options, bool needs_risk, Monitor& monitor) {
  // A gamma means something else for each power.
  const bool one =
      options.power || options.response || options.gamma || graph.weights().entries() > kLargeGraph;
  Choice best{options.power.value_or(1), options.gamma.value_or(0)};
  if (options.gamma && !needs_risk) return best;
  const Validation validation(graph, readings, options, monitor);
  monitor.begin("choosing the smoothing", 0);
  for (const int power : one ? std::vector{best.power} : std::vector{1, 2}) {
    PenalisedDecoder decoder(graph, readings, power, options.response, monitor);
    const double start = decoder.typical_gamma() / 10;
    Choice own{power, options.gamma.value_or(start)};
    const auto risk = [&](double gamma) {
      const double value = std::max(validation.risk(decoder, gamma), kExact);
      if (value < own.risk) own = {power, gamma, value};
      return value;
    };
    if (options.gamma) {
      risk(*options.gamma);
    } else if (const double found = minimize_on_log_scale(
                   risk, {start, 10, start / kGammaRange, start * kGammaRange, 1e-2});
               std::isfinite(found)) {
      own.gamma = found;
    }
    if (best.gamma == 0 || options.gamma || own.risk < 0.99 * best.risk) best = own;
  }
  return best;
}

}  // namespace

Reconstruction reconstruct(const Graph& graph, std::span<const int> nodes,
                           const ConstMatrixRef& values, const ReconstructOptions& options,
                           const Progress& progress) {
  graph.require_laplacian();
  if (options.k) check_band(graph, *options.k);
  if (options.gamma) check_positive(*options.gamma, "gamma");
  check_tolerance(options.tol);
  require(options.max_iter > 0, "max_iter must be positive; got ", options.max_iter);
  const bool penalised = options.gamma || options.power || options.response;
  const bool standard = options.decoder == Decoder::standard;
  require(!standard || options.k.has_value(), "the standard decoder needs k");
  require(!standard || !penalised, "the standard decoder takes no gamma and no penalty");
  const Readings readings = gather(graph, nodes, values, options.distribution);
  Monitor monitor(progress);
  Reconstruction result{{Matrix(graph.n_nodes(), values.cols())}, Decoder::efficient};
  if (values.cols() == 0) return result;

  std::optional<BandFit> band;
  if (standard || (options.decoder == Decoder::automatic && !penalised && options.k &&
                   graph.n_nodes() * std::pow(*options.k, 2) <= kMostBasisWork)) {
    band = fit_band(graph, readings, options, progress, monitor);
    require(band->determined || !standard, "the ", readings.size(),
            " different samples determine only ", band->rank, " of the ", *options.k,
            " directions in the band");
    if (!band->determined) band.reset();
  }
  const bool settled =
      band &&
      (standard ||
       (graph.weights().entries() > kLargeGraph && readings.size() >= kAmple * *options.k) ||
       (band->rank == readings.size() && band->amplification <= kMostAmplification) ||
       band->risk <= kExact * static_cast<double>(values.cols()));
  const Choice choice =
      settled ? Choice{} : choose_penalty(graph, readings, options, band.has_value(), monitor);
  if (settled || (band && band->risk < choice.risk)) {
    multiply_tall(band->basis.vectors, band->coefficients, result.values, monitor);
    result.converged = band->basis.converged;
    result.decoder = Decoder::standard;
  } else {
    monitor.begin("reconstructing", 0);
    static_cast<Solution&>(result) =
        PenalisedDecoder(graph, readings, choice.power, options.response, monitor)
            .corrections(readings.values, choice.gamma, options.tol, options.max_iter);
    result.values(readings.nodes, Eigen::indexing::all) += readings.values;
    result.gamma = choice.gamma;
    if (!options.response) result.power = choice.power;
  }
  result.values.array().rowwise() *= readings.units.array();
  for (int node = 0; node < graph.n_nodes(); ++node) {
    if (readings.unreached[node])
      result.values.row(node).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
  return result;
}

}  // namespace graphmetry
