#include "graphmetry/population/shards.hpp"

#include "graphmetry/population/geodesic_pca.hpp"
#include "graphmetry/population/graph_kmeans.hpp"
#include "graphmetry/population/graph_regression.hpp"
#include "population/samples.hpp"

namespace graphmetry::testing {
namespace {

/// Two shards in this process.
class Halves final : public Shards {
 public:
  Halves(const Population& graphs, Index first_count, const MatchOptions& options)
      : Shards({frame_of(graphs.graphs(), options),
                {first_count, graphs.size() - first_count},
                graphs.directed(),
                graphs.largest_magnitude()}),
        parts_{graphs.graphs().first(first_count), graphs.graphs().subspan(first_count)},
        options_(options) {}

  Answers ask(std::vector<Message> requests, const States& states, const States& earlier) override {
    using Both = std::array<Message, 2>;
    const auto both = [](const States& held) {
      return held ? *static_cast<const Both*>(held.get()) : Both();
    };
    Both after = both(states);
    std::vector<Message> replies(2);
    for (int s = 0; s < 2; ++s) {
      if (requests[s].empty()) continue;
      ShardAnswer found =
          answer(parts_[s], outline().frame, options_, requests[s], after[s], both(earlier)[s]);
      after[s] = std::move(found.state);
      replies[s] = std::move(found.reply);
    }
    return {std::make_shared<const Both>(std::move(after)), replies};
  }

 private:
  std::array<std::span<const GraphView>, 2> parts_;
  MatchOptions options_;
};

TEST(Shards, GiveTheLocalFitForEveryKindOfGraph) {
  Random random(11);
  for (const Kind& kind : all_kinds()) {
    SCOPED_TRACE(kind.name);
    const Population population = population_of(random_graphs(kind, 12, 5, random));
    const Covariates covariates{Vector::LinSpaced(12, 0, 1)};
    Halves shards(population, 5, {});
    const auto expect_same = [](const FitSummary& found, const FitSummary& expected) {
      EXPECT_NEAR(found.loss, expected.loss, 1e-8 * expected.loss);
      EXPECT_EQ(found.permutations.size(), expected.permutations.size());
    };
    expect_same(frechet_mean(shards), frechet_mean(population));
    expect_same(graph_regression(covariates, shards), graph_regression(covariates, population));
    expect_same(geodesic_pca(shards), geodesic_pca(population));
    expect_same(graph_kmeans(shards), graph_kmeans(population));
  }
}

}  // namespace
}  // namespace graphmetry::testing
