#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "graphmetry/core/linalg.hpp"
#include "graphmetry/core/random.hpp"
#include "graphmetry/core/types.hpp"

namespace graphmetry {

/// What travels between a fit and the shards of its population.
using Message = std::vector<Matrix>;

/// What `AlignAndCompute` fits. A model says what each graph's target is, and refits itself from
/// sums over the aligned graphs.
///
/// Graphs come as rows in the flat layout of `GraphView`, a few consecutive ones at a time, and
/// `first` is the number of the first row's graph. The const methods run on many threads at once.
class Model {
 public:
  virtual ~Model() = default;

  virtual void predict(Index first, const ConstMatrixRef& aligned, MatrixRef fitted) const = 0;

  /// How far a graph's fitted value follows the graph itself, from 0 to 1. For a linear smoother
  /// this is the diagonal of its hat matrix; any other model returns 0.
  [[nodiscard]] virtual double leverage(Index graph) const = 0;

  /// The sums are a matrix of this many graph-sized rows.
  [[nodiscard]] virtual Index sum_rows() const = 0;

  /// Adds the part of some graphs, given as aligned minus fitted values.
  virtual void accumulate(Index first, const ConstMatrixRef& residuals, MatrixRef sums) const = 0;

  /// Refits from the sums over all graphs. A `stretch` above 1 asks to go that many times as far as
  /// the best fit, which speeds up a search; a model may ignore it.
  /// @returns how far the best fit lowers the objective, which is the loss plus `penalty()`.
  virtual double refit(const Matrix& sums, double stretch) = 0;

  [[nodiscard]] virtual double penalty() const { return 0; }

  /// For a model whose targets may differ widely: the graphs, by how far their targets are likely
  /// to be from that of `centre`, or from the middle of all. If that is not empty, a start is also
  /// built up outwards from there.
  [[nodiscard]] virtual std::vector<Index> outwards_from(std::optional<Index> /*centre*/) const {
    return {};
  }

  /// The factor by which each step of that building may raise the number of graphs.
  [[nodiscard]] virtual double growth() const { return 1.5; }

  /// Whether a graph's alignment decides its target, as it does its cluster.
  [[nodiscard]] virtual bool is_latent() const { return false; }

  /// For such a model, after a `predict` for the graph: other targets to try, as rows.
  [[nodiscard]] virtual Matrix rivals(Index /*graph*/, Random& /*random*/) const { return {}; }

  /// Alignments are compared by this times the squared distance to the graph's latest prediction.
  [[nodiscard]] virtual double handicap(Index /*graph*/) const { return 1; }

  /// What a shard needs for a pass over some graphs; empty if the model cannot run on shards.
  [[nodiscard]] virtual Message part(Index /*first*/, Index /*count*/) const { return {}; }

  /// What a pass has noted about each graph, as a row, and how that comes back from a shard.
  [[nodiscard]] virtual Matrix notes() const { return {}; }
  virtual void take_notes(Index /*first*/, const Matrix& /*notes*/) const {}
};

/// A model that one refit makes the best there is for the aligned graphs: a mean or a regression.
class DirectModel : public Model {
 public:
  /// Forgets any fit, and predicts the one row of `reference` for every graph.
  virtual void reset(const ConstMatrixRef& reference) = 0;

  /// A model of the same kind for weights that sum to 1, most of which may be 0. It is needed if
  /// `outwards_from` gives an order.
  [[nodiscard]] virtual std::unique_ptr<DirectModel> reweighted(
      std::span<const double> /*weights*/) const {
    return nullptr;
  }
};

}  // namespace graphmetry
