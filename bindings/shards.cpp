#include <nanobind/eigen/dense.h>
#include <nanobind/stl/tuple.h>

#include "population.hpp"

namespace graphmetry::bindings {

PythonShards::PythonShards(const Graphs& frame, std::vector<Index> counts, bool directed,
                           double largest_magnitude, nb::callable ask)
    : Shards({copy_of(frame.views().at(0)), std::move(counts), directed, largest_magnitude}),
      ask_(std::move(ask)) {}

Shards::Answers PythonShards::ask(std::vector<Message> requests, const States& states,
                                  const States& earlier) {
  const nb::gil_scoped_acquire gil;
  const auto object = [](const States& held) {
    return held ? *static_cast<const nb::object*>(held.get()) : nb::none();
  };
  auto [after, replies] = nb::cast<std::pair<nb::object, std::vector<Message>>>(
      ask_(std::move(requests), object(states), object(earlier)));
  const auto release = [](const nb::object* held) {
    const nb::gil_scoped_acquire again;
    delete held;
  };
  return {std::shared_ptr<const nb::object>(new nb::object(std::move(after)), release),
          std::move(replies)};
}

void bind_shards(nb::module_& module) {
  nb::class_<PythonShards>(module, "Shards")
      .def(nb::init<const Graphs&, std::vector<Index>, bool, double, nb::callable>());
  module.def(
      "outline",
      [](const Graphs& graphs) {
        const Population population = to_population(graphs);
        return std::pair(population.directed(), population.largest_magnitude());
      },
      WithoutGil(), "Check the graphs; whether they are directed, and their largest magnitude.");
  module.def(
      "frame_of",
      [](const Graphs& graphs, const MatchOptions& options) {
        return frame_of(graphs.views(), options);
      },
      WithoutGil());
  module.def(
      "answer",
      [](const Graphs& graphs, const Graphs& frame, const MatchOptions& options,
         const Message& request, const Message& state, const Message& earlier) {
        ShardAnswer found =
            answer(graphs.views(), frame.views().at(0), options, request, state, earlier);
        return std::pair(std::move(found.state), std::move(found.reply));
      },
      WithoutGil());
}

}  // namespace graphmetry::bindings
