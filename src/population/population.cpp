#include "graphmetry/population/population.hpp"

#include <algorithm>
#include <utility>

#include "graphmetry/core/error.hpp"
#include "match/checks.hpp"

namespace graphmetry {

void Population::add(GraphArray graph, std::string name) {
  require(std::ssize(graph.values) == graph.shape.values(), graph_label(size(), name), " has ",
          graph.values.size(), " values, but its shape needs ", graph.shape.values());
  auto owned = std::make_shared<const GraphArray>(std::move(graph));
  borrow(owned->view(), std::move(name));
  owned_.push_back(std::move(owned));
}

void Population::borrow(const GraphView& graph, std::string name) {
  const std::string label = graph_label(size(), name);
  const double magnitude = check_graph(graph, label);
  if (!graphs_.empty()) {
    check_comparable(graph, label, graphs_[model_graph_],
                     graph_label(model_graph_, names_[model_graph_]));
    if (graphs_[model_graph_].shape.nodes == 0) model_graph_ = size();
  }
  if (const auto entry = directed_ ? std::nullopt : find_asymmetry(graph)) {
    require(direction_ != Direction::undirected, label,
            " is not undirected: ", entry_label(graph, entry->first, entry->second),
            " differs from ", entry_label(graph, entry->second, entry->first));
    directed_ = true;
  }
  largest_magnitude_ = std::max(largest_magnitude_, magnitude);
  graphs_.push_back(graph);
  names_.push_back(std::move(name));
}

Population Population::subset(std::span<const Index> chosen) const {
  Population part(direction_);
  part.owned_ = owned_;
  part.directed_ = directed_;
  part.largest_magnitude_ = largest_magnitude_;
  for (const Index g : chosen) {
    require(g >= 0 && g < size(), "there is no graph ", g, " among ", size());
    if (part.size() > 0 && part[part.model_graph_].shape.nodes == 0)
      part.model_graph_ = part.size();
    part.graphs_.push_back(graphs_[g]);
    part.names_.push_back(names_[g]);
  }
  return part;
}

}  // namespace graphmetry
