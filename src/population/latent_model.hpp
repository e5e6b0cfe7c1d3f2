#pragma once

#include "graphmetry/population/model.hpp"
#include "population/aligned_sample.hpp"

namespace graphmetry {

/// A model that also places each graph: on a component, or in a cluster. A graph's target then
/// follows from its alignment, a refit is only one step towards the best fit, and so a start and a
/// state consist of more than the seatings.
///
/// `predict` remembers where it placed each graph, for the calls about that graph that follow.
class LatentModel : public Model {
 public:
  struct Start {
    Random random;
    double share;  ///< As in `MatchTask`; 0 to leave the seatings alone.
    int number;
  };

  [[nodiscard]] bool is_latent() const final { return true; }

  /// Begins a search from the sample's seatings.
  /// @returns the objective.
  virtual double start(AlignedSample& sample, const Start& start) = 0;

  /// Fits the graphs under other weights, which sum to 1 and hold until the next call. It is needed
  /// if `outwards_from` gives an order.
  virtual Model& refit_to(AlignedSample& /*sample*/, std::span<const double> /*weights*/) {
    return *this;
  }

  [[nodiscard]] const Matrix& terms() const { return terms_; }

  /// Ends the search with earlier terms. From then on no round with fixed seatings raises the loss.
  virtual void settle_on(const Matrix& terms) { terms_ = terms; }

  /// Reaches the best fit that keeps the alignment.
  virtual void finish(AlignedSample& sample) = 0;

 protected:
  Matrix terms_;
};

}  // namespace graphmetry
