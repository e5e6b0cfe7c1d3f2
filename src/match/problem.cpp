#include "match/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "match/node_pairs.hpp"

namespace graphmetry {
namespace {

using kernels::Square;
using kernels::View;

/// Adding and removing 8 turns anything below 1e-15 into zero: its
/// products would be denormal numbers, which are very slow.
float narrow(double value) { return static_cast<float>((value + 8) - 8); }

/// Empty if dense products would be faster.
kernels::SparseSquare sparse_if_faster(const Square& dense) {
  const int size = dense.size();
  if (size < 48) return {};
  Index nonzeros = 0;
  for (int i = 0; i < size; ++i) nonzeros += size - std::count(dense[i], dense[i] + size, 0.0F);
  return nonzeros > Index{size} * size / 5 ? kernels::SparseSquare{} : kernels::to_sparse(dense);
}

}  // namespace

void Problem::load(const MatchTask& task, double node_weight, Monitor& monitor) {
  size_ = task.target.shape.nodes;
  const Index entries = task.target.shape.edge_values();
  choose_views(task);
  monitor.poll(entries);
  double target_range = 0;
  double graph_range = 0;
  for (const Layer& layer : layers_) {
    if (layer.symmetric_view >= 0) {
      target_range = std::max(target_range, layer.target.spread);
      graph_range = std::max(graph_range, layer.graph.spread);
    }
    if (layer.antisymmetric_view >= 0) {
      target_range = std::max(target_range, layer.target.asymmetry);
      graph_range = std::max(graph_range, layer.graph.asymmetry);
    }
  }
  // The largest product of two entries becomes about 1, unless the linear term would overflow.
  const double unit =
      std::max(target_range * graph_range, 1e-12 * gather_node_terms(task, node_weight));
  unit_ = 2 * unit;
  const double scale = unit > 0 ? 1 / unit : 0;
  if (used_ > 0) {
    fill_side(task.target, &Layer::target, &View::target, scale * graph_range);
    monitor.poll(entries);
    fill_side(task.graph, &Layer::graph, &View::graph, 0.5 / graph_range);
  }
  for (std::size_t f = 0; f < used_; ++f) {
    monitor.poll(entries);
    sparse_views_[f] = {sparse_if_faster(views_[f].target), sparse_if_faster(views_[f].graph)};
  }
  has_linear_ = !node_terms_.empty() || !task.roles.empty();
  if (has_linear_) fill_linear(task.roles, scale);
  group_roles(task.roles);
}

double Problem::value(std::span<const int> p) const {
  double sum = 0;
  for (int i = 0; i < size_; ++i) {
    double row_sum = has_linear_ ? linear_[p[i]][i] : 0;
    for (const View& view : views()) {
      const float* target = view.target[i];
      const float* graph = view.graph[p[i]];
      for (int k = 0; k < i; ++k) row_sum += double{target[k]} * graph[p[k]];
    }
    sum += row_sum;
  }
  return sum;
}

Problem::LayerRange Problem::measure(const GraphView& graph, int layer) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  double asymmetry = 0;
  for_each_node_pair(graph.shape.nodes, [&](int i, int j) {
    const double x = graph.edge(i, j)[layer];
    const double y = graph.edge(j, i)[layer];
    lowest = std::min(lowest, x + y);
    highest = std::max(highest, x + y);
    asymmetry = std::max(asymmetry, std::abs(x - y));
  });
  if (lowest >= highest) return {0, 0, asymmetry};
  const double shift = std::clamp(0.0, lowest, highest);
  return {shift, std::max(highest - shift, shift - lowest), asymmetry};
}

void Problem::choose_views(const MatchTask& task) {
  layers_.assign(task.target.shape.edge_dim, {});
  int count = 0;
  for (int l = 0; l < std::ssize(layers_); ++l) {
    Layer& layer = layers_[l];
    layer.target = measure(task.target, l);
    layer.graph = measure(task.graph, l);
    if (layer.target.spread * layer.graph.spread > 0) layer.symmetric_view = count++;
  }
  symmetric_views_ = count;
  for (Layer& layer : layers_) {
    if (layer.target.asymmetry * layer.graph.asymmetry > 0) layer.antisymmetric_view = count++;
  }
  used_ = count;
  views_.resize(std::max(views_.size(), used_));
  sparse_views_.resize(views_.size());
  for (int f = 0; f < count; ++f) {
    views_[f].target.resize(size_);
    views_[f].graph.resize(size_);
  }
}

void Problem::fill_side(const GraphView& graph, LayerRange Layer::* range, Square View::* side,
                        double scale) {
  for (int l = 0; l < std::ssize(layers_); ++l) {
    const Layer& layer = layers_[l];
    const auto fill = [&](int view, float sign, double shift) {
      if (view < 0) return;
      float* out = (views_[view].*side).data();
      const Index stride = Square::stride_for(size_);
      for_each_node_pair(size_, [=](int i, int j) {
        const float value =
            narrow((graph.edge(i, j)[l] + sign * graph.edge(j, i)[l] - shift) * scale);
        out[i * stride + j] = value;
        out[j * stride + i] = sign * value;
      });
    };
    fill(layer.symmetric_view, 1, (layer.*range).shift);
    fill(layer.antisymmetric_view, -1, 0);
  }
}

/// Collects the loops of each layer and the node attributes, and returns a bound on their part of
/// the squared distance at any one node.
double Problem::gather_node_terms(const MatchTask& task, double node_weight) {
  node_terms_.clear();
  double bound = 0;
  const auto add_term = [&](const auto& value_at) {
    const auto varies = [&](const GraphView& graph) {
      for (int i = 1; i < size_; ++i) {
        if (value_at(graph, i) != value_at(graph, 0)) return true;
      }
      return false;
    };
    if (!varies(task.target) || !varies(task.graph)) return;
    for (const GraphView& graph : {task.target, task.graph}) {
      for (int i = 0; i < size_; ++i) node_terms_.push_back(value_at(graph, i));
    }
    const auto [lowest, highest] =
        std::minmax_element(node_terms_.end() - 2 * Index{size_}, node_terms_.end());
    bound += (*highest - *lowest) * (*highest - *lowest);
  };
  for (int l = 0; l < task.target.shape.edge_dim; ++l) {
    add_term([&](const GraphView& graph, int i) { return graph.edge(i, i)[l]; });
  }
  for (int c = 0; c < task.target.shape.node_dim; ++c) {
    const double root = std::sqrt(node_weight);
    add_term([&](const GraphView& graph, int i) { return root * graph.node(i)[c]; });
  }
  return bound;
}

void Problem::fill_linear(std::span<const int> roles, double scale) {
  // Squared differences, not products: they are small, and so precise, where the match is good.
  linear_.resize(size_);
  for (int node = 0; node < size_; ++node) {
    linear_row_.assign(size_, 0.0);
    for (Index first = 0; first < std::ssize(node_terms_); first += 2 * Index{size_}) {
      const double* in_slot = &node_terms_[first];
      const double at_node = in_slot[size_ + node];
      for (int i = 0; i < size_; ++i) {
        linear_row_[i] += (in_slot[i] - at_node) * (in_slot[i] - at_node);
      }
    }
    float* out = linear_[node];
    for (int i = 0; i < size_; ++i) out[i] = narrow(-0.5 * scale * linear_row_[i]);
    for (int i = 0; i < std::ssize(roles); ++i) {
      out[i] = roles[i] == roles[node] ? out[i] : -std::numeric_limits<float>::infinity();
    }
  }
}

void Problem::group_roles(std::span<const int> roles) {
  by_role_.resize(size_);
  std::ranges::iota(by_role_, 0);
  role_start_.assign(size_, 0);
  role_count_.assign(size_, size_);
  if (!roles.empty()) {
    const auto role_of = [&](int position) { return roles[position]; };
    std::ranges::stable_sort(by_role_, {}, role_of);
    for (int first = 0, end = 0; first < size_; first = end) {
      while (end < size_ && role_of(by_role_[end]) == role_of(by_role_[first])) ++end;
      for (int k = first; k < end; ++k) {
        role_start_[by_role_[k]] = first;
        role_count_[by_role_[k]] = end - first;
      }
    }
  }
  movable_.clear();
  for (int position = 0; position < size_; ++position) {
    if (role_count_[position] > 1) movable_.push_back(position);
  }
}

}  // namespace graphmetry
