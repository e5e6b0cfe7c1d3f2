#include "match/sorted_bound.hpp"

#include <algorithm>
#include <vector>

#include "match/long_sort.hpp"

namespace graphmetry {
namespace {

/// A list of numbers, kept as its positive ones and the magnitudes of its negative ones.
class SignedParts {
 public:
  void add(double value) {
    if (value > 0) positive_.push_back(value);
    if (value < 0) negative_.push_back(-value);
  }

  /// The least sum of squared differences between two lists, were both padded with enough zeros.
  [[nodiscard]] double mismatch(SignedParts& other, Monitor& monitor) {
    return mismatch(positive_, other.positive_, monitor) +
           mismatch(negative_, other.negative_, monitor);
  }

 private:
  static double mismatch(std::vector<double>& first, std::vector<double>& second,
                         Monitor& monitor) {
    long_sort(first, monitor, std::greater());
    long_sort(second, monitor, std::greater());
    double sum = 0;
    for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
      const double difference =
          (i < first.size() ? first[i] : 0) - (i < second.size() ? second[i] : 0);
      sum += difference * difference;
    }
    return sum;
  }

  std::vector<double> positive_;
  std::vector<double> negative_;
};

}  // namespace

double sorted_bound(const MatchTask& task, double node_weight, Monitor& monitor) {
  const GraphShape shape = task.target.shape;
  const auto mismatch = [&](const auto& add_node) {
    SignedParts target;
    SignedParts graph;
    for (int i = 0; i < shape.nodes; ++i) {
      add_node(task.target, i, target);
      add_node(task.graph, i, graph);
      monitor.poll(shape.nodes);
    }
    return target.mismatch(graph, monitor);
  };
  double bound = 0;
  for (int layer = 0; layer < shape.edge_dim; ++layer) {
    bound += mismatch([&](const GraphView& graph, int i, SignedParts& parts) {
      for (int j = 0; j < shape.nodes; ++j) {
        if (j != i) parts.add(graph.edge(i, j)[layer]);
      }
    });
    bound += mismatch([&](const GraphView& graph, int i, SignedParts& parts) {
      parts.add(graph.edge(i, i)[layer]);
    });
  }
  for (int c = 0; c < shape.node_dim; ++c) {
    bound += node_weight * mismatch([&](const GraphView& graph, int i, SignedParts& parts) {
               parts.add(graph.node(i)[c]);
             });
  }
  return bound;
}

}  // namespace graphmetry
