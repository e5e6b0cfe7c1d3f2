#pragma once

#include "population/schedule.hpp"

namespace graphmetry {

/// A model that refits itself from all aligned graphs at once, where a `Model` takes sums. The
/// const methods run on many threads, and write a row in the flat layout.
class SampleModel {
 public:
  SampleModel() = default;
  SampleModel(const SampleModel&) = delete;
  SampleModel& operator=(const SampleModel&) = delete;
  virtual ~SampleModel() = default;

  /// @returns the objective by which alignments are compared; not negative.
  virtual double refit(const AlignedSample& sample) = 0;

  virtual void write_fitted(Index graph, double* row) const = 0;

  /// What the graph is matched against. It should not lean on the graph itself.
  virtual void write_target(Index graph, double* row) const { write_fitted(graph, row); }

  /// Graphs that make up each other's targets move in turns: those whose numbers leave the same
  /// remainder by this move together.
  [[nodiscard]] virtual int turns() const { return 1; }

  /// As for a `Model`. If it gives an order, `weigh` must be there too.
  [[nodiscard]] virtual std::vector<Index> outwards_from(std::optional<Index> /*centre*/) const {
    return {};
  }

  /// Makes later refits use these weights, which sum to 1 and most of which may be 0.
  virtual void weigh(std::span<const double> /*weights*/) {}

  /// Called once the search is over, to set what a poor alignment would have set wrongly.
  virtual void tune() {}

  /// Whether a refit takes far longer than matching, so that rounds should be few and thorough.
  [[nodiscard]] virtual bool is_costly() const { return false; }
};

/// Fixed targets for a pass.
class FixedTargets final : public Model {
 public:
  explicit FixedTargets(std::function<void(Index graph, double* row)> write)
      : write_(std::move(write)) {}

  void predict(Index first, const ConstMatrixRef& /*aligned*/, MatrixRef fitted) const override {
    for (Index row = 0; row < fitted.rows(); ++row) write_(first + row, fitted.row(row).data());
  }
  [[nodiscard]] double leverage(Index /*graph*/) const override { return 0; }
  [[nodiscard]] double growth() const override { return kSlowGrowth; }
  [[nodiscard]] Index sum_rows() const override { return 0; }
  void accumulate(Index /*first*/, const ConstMatrixRef& /*residuals*/,
                  MatrixRef /*sums*/) const override {}
  double refit(const Matrix& /*sums*/, double /*stretch*/) override { return 0; }

 private:
  std::function<void(Index, double*)> write_;
};

}  // namespace graphmetry
