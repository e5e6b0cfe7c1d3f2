#include "population/aligned_sample.hpp"

#include <algorithm>

#include "core/blocks.hpp"

namespace graphmetry {

double AlignedSample::round(Model& model, const Realignment* plan) {
  const double objective = pass(model, plan, &sums_) + model.penalty();
  return std::max(0.0, objective - model.refit(sums_, plan != nullptr ? plan->stretch : 1));
}

void AlignedSample::seat_canonically() {
  if (canonical_) return restore(canonical_, {});
  order_canonically();
  canonical_ = snapshot();
}

Matrix AlignedSample::aligned(Index graph) const {
  Matrix row(1, shape_.values());
  write_aligned(graph, row.data());
  return row;
}

Index AlignedSample::outliers() const { return std::min(size() - 1, count_blocks(size(), 50)); }

Index draw_graph(std::span<const double> weights, Random random) {
  double rest = random.uniform();
  Index drawn = 0;
  for (Index g = 0; g < std::ssize(weights) && rest > 0; ++g) {
    if (weights[g] > 0) drawn = g;
    rest -= weights[g];
  }
  return drawn;
}

}  // namespace graphmetry
