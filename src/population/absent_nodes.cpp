#include "graphmetry/population/absent_nodes.hpp"

#include <cmath>

#include "graphmetry/core/error.hpp"
#include "population/entries.hpp"
#include "population/entry_regression.hpp"
#include "population/presence_layer.hpp"
#include "population/sample_model.hpp"

namespace graphmetry {
namespace {

constexpr double kUsualCost = 4;

PresenceLayer layer_for(const Population& graphs, const AlignedSample& sample,
                        const PresenceOptions& options) {
  const std::span<const double> weights = sample.weights();
  const Index kinds = count_kinds(graphs[0].shape);
  const auto sum_by_kind = [&](const auto& term) {
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(kinds);
    for (Index g = 0; g < graphs.size(); ++g) {
      const GraphArray graph = copy_of(graphs[g]);
      sample.monitor().poll(graph.shape.values());
      for (Index place = 0; place < graph.shape.values(); ++place) {
        const Index kind = kind_at(place, graph.shape);
        sums[kind] += weights[g] * term(graph.values[place], kind);
      }
    }
    return sums;
  };
  const Eigen::ArrayXd counts = sum_by_kind([](double /*value*/, Index /*kind*/) { return 1.0; });
  const Vector centres =
      sum_by_kind([](double value, Index /*kind*/) { return value; }) / counts.max(1e-300);
  Eigen::ArrayXd squares =
      sum_by_kind([&](double value, Index kind) { return std::pow(value - centres[kind], 2); });
  squares.tail(graphs[0].shape.node_dim) *= options.match.node_weight;
  const double least = 1e-6 * graphs.largest_magnitude();
  const double variance =
      std::max(squares.sum() / std::max(counts.sum(), 1e-300), least > 0 ? least * least : 1);
  const double cost = options.cost.value_or(kUsualCost * variance);
  require(cost >= 0 && cost < 1e12 * variance, "cost must be at least 0, and below ",
          1e12 * variance, " for these weights; got ", cost);
  return {centres, std::sqrt(variance), cost, options.match.node_weight};
}

/// With centred values, padding stands for a usual node, so the plain mean is a fair start.
std::vector<Permutation> start_for(const Population& graphs, const PresenceLayer& layer,
                                   const AlignedSample& sample, const FitOptions& options) {
  Population centred;
  for (const GraphView& graph : graphs.graphs()) centred.add(layer.of_graph(graph, false));
  if (centred.largest_magnitude() < 1e-6 * layer.mark) centred = graphs;
  AlignAndCompute loop(centred, sample.weights(), options, sample.monitor().for_inner_call());
  (void)fit_mean(loop, options.match.node_weight);
  return loop.sample().permutations(identity_permutation(loop.shape().nodes), graphs.size());
}

/// Of a population with the presence layer.
class MaskedModel final : public SampleModel {
 public:
  MaskedModel(const PresenceLayer& layer, const Standardized& covariates,
              const AlignAndCompute& loop, std::optional<double> ridge)
      : layer_(layer),
        covariates_(covariates),
        sample_(loop.sample()),
        ridge_(ridge),
        shape_{loop.shape().nodes, loop.shape().edge_dim - 1, loop.shape().node_dim},
        marked_(loop.shape(), loop.directed(), layer.node_weight),
        plain_(shape_, loop.directed(), layer.node_weight),
        pairs_({shape_.nodes, 1, 0}, loop.directed(), 1),
        values_(Link::identity, covariates, loop.weights(), Vector::Zero(plain_.size()), ridge,
                sample_.monitor()) {
    const int layers = shape_.edge_dim;
    for (Index pair = 0; pair < pairs_.size(); ++pair) {
      mark_rows_.push_back(pair * (layers + 1) + layers);
      if (pairs_.kind(pair) == 1) slot_rows_.push_back(mark_rows_.back());
      for (int c = 0; c < layers; ++c) value_rows_.push_back(pair * (layers + 1) + c);
      seen_rows_.resize(value_rows_.size(), mark_rows_.back());
    }
    for (Index c = 0; c < shape_.node_values(); ++c) {
      value_rows_.push_back(pairs_.size() * (layers + 1) + c);
      seen_rows_.push_back(slot_rows_[c / shape_.node_dim]);
    }
    slots_.emplace(chances_of(marks(marked_.gather(sample_), slot_rows_)));
  }

  /// The largest graphs come first, unless covariates say which are alike.
  [[nodiscard]] std::vector<Index> outwards_from(std::optional<Index> centre) const override {
    if (covariates_.values.cols() > 0) return outwards_by(covariates_.values, centre);
    Random random(hash_of(sample_.options().random_state, centre.value_or(-1)));
    const Vector sizes = marks(marked_.gather(sample_), slot_rows_).colwise().sum();
    return outwards_by(
        sizes.unaryExpr([&](double size) { return shape_.nodes - size + random.uniform(); }), {});
  }

  void weigh(std::span<const double> weights) override {
    values_.weigh(weights);
    slots_->weigh(weights);
  }

  void tune() override {
    values_.tune();
    slots_->tune();
  }

  double refit(const AlignedSample& sample) override {
    const Matrix data = marked_.gather(sample);
    const Matrix present = marks(data, slot_rows_);
    values_.refit(data(value_rows_, Eigen::indexing::all), marks(data, seen_rows_));
    slots_->refit(present);
    double brier = 0;
    for (Index g = 0; g < sample.size(); ++g)
      brier += sample.weights()[g] * (present.col(g) - slots_->fitted(g)).squaredNorm();
    return plain_.weights().dot(values_.objectives()) + layer_.cost * brier;
  }

  void write_fitted(Index graph, double* row) const override { write_target(graph, row); }

  void write_target(Index graph, double* row) const override {
    const Matrix given = plain_.to_rows(values_.left_out().col(graph));
    const Vector odds = slots_->left_out().col(graph);
    layer_.write_target(GraphView::of_flat(shape_, given.data()),
                        odds.unaryExpr([](double value) { return unlinked(Link::logit, value); }),
                        row);
  }

  /// The terms in the slots' first order, as rows: those given presence, and the log-odds.
  [[nodiscard]] std::pair<Matrix, Matrix> terms() const {
    const Matrix data = marked_.gather(sample_);
    const Eigen::Map<const Vector> weights(sample_.weights().data(), sample_.size());
    const Matrix seen = marks(data, seen_rows_);
    const Matrix together = marks(data, mark_rows_);
    const Vector shares = seen * weights;
    Matrix given = values_.coefficients();
    Matrix odds =
        ((together * weights).array() / ((1 - together.array()).matrix() * weights).array()).log();
    if (given.cols() == 1) {
      given = (data(value_rows_, Eigen::indexing::all) * weights).cwiseQuotient(shares);
    } else {
      odds = chances_of(together).coefficients();
    }
    for (Index e = 0; e < given.rows(); ++e)
      given(e, 0) += shares[e] > 0 ? layer_.centres[plain_.kind(e)] : std::nan("");
    return {plain_.to_rows(given), pairs_.to_rows(odds)};
  }

  [[nodiscard]] GraphShape shape() const { return shape_; }

 private:
  static Matrix marks(const Matrix& data, const std::vector<Index>& rows) {
    return (data(rows, Eigen::indexing::all).array() != 0).cast<double>();
  }

  [[nodiscard]] EntryRegression chances_of(const Matrix& present) const {
    const Eigen::Map<const Vector> weights(sample_.weights().data(), sample_.size());
    const double usual =
        present.minCoeff() == 1 ? 1 : std::min((present * weights).mean(), 1 - 1e-9);
    EntryRegression model(Link::logit, covariates_, sample_.weights(),
                          Vector::Constant(present.rows(), usual), ridge_, sample_.monitor());
    model.refit(present);
    model.tune();
    return model;
  }

  const PresenceLayer& layer_;
  const Standardized& covariates_;
  const AlignedSample& sample_;
  std::optional<double> ridge_;
  GraphShape shape_;
  Entries marked_, plain_, pairs_;
  /// Rows of the marked entries: the plain ones, the mark of each, all marks, and those of loops.
  std::vector<Index> value_rows_, seen_rows_, mark_rows_, slot_rows_;
  EntryRegression values_;
  std::optional<EntryRegression> slots_;
};

}  // namespace

PresenceResult presence_regression(const Covariates& covariates, const Population& graphs,
                                   const PresenceOptions& options,
                                   std::span<const double> sample_weight,
                                   const Progress& progress) {
  const AlignAndCompute checked(graphs, sample_weight, options, progress);
  const Covariates rows =
      covariates.values.cols() > 0 ? covariates : Covariates{Matrix(graphs.size(), 0)};
  if (rows.values.cols() > 0) check_regression(rows, graphs.size(), options.ridge.value_or(0));
  const Standardized standard(rows.values, checked.weights());
  const PresenceLayer layer = layer_for(graphs, checked.sample(), options);
  Population marked(graphs.directed() ? Direction::directed : Direction::undirected);
  for (const GraphView& graph : graphs.graphs()) marked.add(layer.of_graph(graph));
  AlignAndCompute loop(marked, sample_weight, options, progress);
  if (!loop.sample().is_labelled()) loop.seat(start_for(graphs, layer, loop.sample(), options));
  MaskedModel model(layer, standard, loop, options.ridge);
  PresenceResult result{loop.fit(model), {{}, {}, layer.cost}};

  const auto [given, odds] = model.terms();
  const GraphShape pairs{model.shape().nodes, 1, 0};
  for (Index term = 0; term < given.rows(); ++term) {
    result.model.given.push_back(loop.to_graph(given.middleRows(term, 1), model.shape()));
    result.model.odds.push_back(loop.to_graph(odds.middleRows(term, 1), pairs));
  }
  result.distances = present_distances(result.model, rows, graphs, result.permutations,
                                       options.match.node_weight, loop.sample().monitor());
  result.loss = 0;
  for (Index g = 0; g < graphs.size(); ++g)
    result.loss += loop.weights()[g] * std::pow(result.distances[g], 2);
  return result;
}

}  // namespace graphmetry
