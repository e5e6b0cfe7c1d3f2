// Whole calls through the C++ interface, each with the quality of its answer beside the time.
#include <benchmark/benchmark.h>

#include <chrono>

#include "graphmetry/core/random.hpp"
#include "graphmetry/match/linear_assignment.hpp"
#include "graphmetry/match/match.hpp"
#include "graphmetry/match/pairwise_distances.hpp"
#include "graphmetry/population/graph_regression.hpp"
#include "graphmetry/population/simulate.hpp"
#include "graphmetry/signal/apply_filter.hpp"
#include "graphmetry/signal/eigenpairs.hpp"
#include "graphmetry/signal/generators.hpp"
#include "graphmetry/signal/interpolate.hpp"
#include "graphmetry/signal/solve_laplacian.hpp"
#include "kernels/dispatch.hpp"

namespace graphmetry {
namespace {

PlantedPopulation planted(const benchmark::State& state, double effect = 0) {
  return planted_population({.n_graphs = static_cast<int>(state.range(0)),
                             .n_nodes = static_cast<int>(state.range(1)),
                             .noise = 0.6,
                             .effect = effect});
}

void mean(benchmark::State& state) {
  const PlantedPopulation sample = planted(state);
  while (state.KeepRunning()) state.counters["loss"] = frechet_mean(sample.graphs).variance;
}

void regression(benchmark::State& state) {
  const PlantedPopulation sample = planted(state, 0.3);
  const Covariates covariates{Eigen::Map<const Matrix>(sample.covariate.data(), state.range(0), 1)};
  while (state.KeepRunning())
    state.counters["loss"] = graph_regression(covariates, sample.graphs).loss;
}

void pair(benchmark::State& state) {
  const PlantedPopulation sample = planted(state);
  while (state.KeepRunning())
    state.counters["distance"] = distance(sample.graphs[0], sample.graphs[1]);
}

/// Reports the milliseconds of a call with each instruction set: the least of three.
void instruction_sets(benchmark::State& state,
                      const std::function<std::function<void()>()>& prepare) {
  const std::function<void()> call = prepare();
  while (state.KeepRunning()) {
    kernels::for_each_instruction_set([&](const std::string& name) {
      std::chrono::duration<double, std::milli> least = std::chrono::hours(1);
      for (int repeat = 0; repeat < 3; ++repeat) {
        const auto start = std::chrono::steady_clock::now();
        call();
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
      }
      state.counters[name] = least.count();
    });
  }
}

std::function<void()> mean_of(int graphs, int nodes, MatcherKind matcher) {
  FrechetMeanOptions options;
  options.match.matcher = matcher;
  return
      [options, sample = planted_population({.n_graphs = graphs, .n_nodes = nodes, .noise = 0.6})] {
        benchmark::DoNotOptimize(frechet_mean(sample.graphs, options));
      };
}

std::function<void()> distances_of(int graphs, int nodes, MatcherKind matcher) {
  return [matcher, sample = planted_population({.n_graphs = graphs, .n_nodes = nodes})] {
    benchmark::DoNotOptimize(pairwise_distances(sample.graphs.graphs(), {.matcher = matcher}));
  };
}

std::function<void()> filter_of(int nodes, int columns) {
  FilterOptions options;
  options.order = 30;
  return [options, graph = simulate::sensor(nodes).graph,
          signals = Matrix(Matrix::Random(nodes, columns))] {
    benchmark::DoNotOptimize(apply_filter(graph, filters::heat(1), signals, options));
  };
}

std::function<void()> solve_of(int nodes) {
  return [graph = simulate::sensor(nodes).graph, signals = Matrix(Matrix::Random(nodes, 8))] {
    benchmark::DoNotOptimize(solve_laplacian(graph, signals, 0.01));
  };
}

void assignment(benchmark::State& state) {
  Random random(0);
  Matrix cost(state.range(0), state.range(0));
  for (Index i = 0; i < cost.size(); ++i) cost(i) = random.uniform();
  while (state.KeepRunning()) state.counters["cost"] = linear_assignment(cost).objective;
}

void filter(benchmark::State& state) {
  const Graph graph = simulate::sensor(static_cast<int>(state.range(0))).graph;
  const Matrix signals = Matrix::Random(graph.n_nodes(), state.range(1));
  FilterOptions options;
  options.order = 30;
  const auto run = [&] {
    return apply_filter(graph, filters::heat(1), signals, options).values(0, 0);
  };
  run();
  while (state.KeepRunning()) state.counters["first"] = run();
}

void interpolation(benchmark::State& state) {
  const auto [graph, points] = simulate::sensor(static_cast<int>(state.range(0)));
  Matrix values = Matrix::Constant(graph.n_nodes(), 1, std::nan(""));
  values.topRows(state.range(1)) = points.topLeftCorner(state.range(1), 1);
  while (state.KeepRunning()) state.counters["mean"] = interpolate(graph, values).values.mean();
}

void spectrum(benchmark::State& state) {
  const Graph graph = simulate::sensor(static_cast<int>(state.range(0))).graph;
  while (state.KeepRunning()) state.counters["last"] = eigenpairs(graph, 20).values[19];
}

// Generic, since the type's name differs between releases of the library.
constexpr auto in_real_time = [](auto* job) { job->UseRealTime()->Unit(benchmark::kMillisecond); };

BENCHMARK(mean)
    ->Args({128, 11})
    ->Args({10'000, 11})
    ->Args({200, 30})
    ->Args({200, 100})
    ->Apply(in_real_time);
BENCHMARK(regression)->Args({128, 11})->Args({200, 30})->Apply(in_real_time);
BENCHMARK(pair)->ArgsProduct({{2}, {6, 11, 16, 30, 100, 500}})->Apply(in_real_time);
BENCHMARK_CAPTURE(instruction_sets, mean_128_of_11,
                  [] { return mean_of(128, 11, MatcherKind::automatic); });
BENCHMARK_CAPTURE(instruction_sets, mean_200_of_30,
                  [] { return mean_of(200, 30, MatcherKind::automatic); });
BENCHMARK_CAPTURE(instruction_sets, labelled_mean,
                  [] { return mean_of(1000, 100, MatcherKind::identity); });
BENCHMARK_CAPTURE(instruction_sets, pair_of_200,
                  [] { return distances_of(2, 200, MatcherKind::automatic); });
BENCHMARK_CAPTURE(instruction_sets, labelled_distances,
                  [] { return distances_of(500, 50, MatcherKind::identity); });
BENCHMARK_CAPTURE(instruction_sets, filter_1, [] { return filter_of(200'000, 1); });
BENCHMARK_CAPTURE(instruction_sets, filter_32, [] { return filter_of(200'000, 32); });
BENCHMARK_CAPTURE(instruction_sets, solve_8, [] { return solve_of(50'000); });
BENCHMARK(assignment)->Arg(100)->Arg(2000)->Apply(in_real_time);
BENCHMARK(filter)->ArgsProduct({{2000, 200'000}, {1, 32}})->Apply(in_real_time);
BENCHMARK(interpolation)
    ->Args({2000, 100})
    ->Args({200'000, 10'000})
    ->Args({200'000, 10})
    ->Apply(in_real_time);
BENCHMARK(spectrum)->Arg(2000)->Arg(20'000)->Apply(in_real_time);

}  // namespace
}  // namespace graphmetry
