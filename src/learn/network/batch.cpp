#include "learn/network/batch.hpp"

#include <algorithm>

namespace graphmetry {
namespace {

template <class T>
void append(Buffer<T>& target, const Buffer<T>& source, Index begin, Index end) {
  const std::size_t size = target.size();
  target.resize(size + end - begin);
  std::copy(source.begin() + begin, source.begin() + end,
            target.begin() + static_cast<Index>(size));
}

/// `place(node)` is the new number of a neighbour of the node, or -1 to drop the link.
template <class Place>
void add_node(Batch& batch, const NodeData& data, int node, const Place& place) {
  const FeatureRows& given = data.features;
  FeatureRows& own = batch.features;
  ++own.rows;
  if (given.sparse) {
    append(own.columns, given.columns, given.starts[node], given.starts[node + 1]);
    append(own.values, given.values, given.starts[node], given.starts[node + 1]);
    own.starts.push_back(static_cast<int>(own.columns.size()));
  } else {
    append(own.values, given.values, node * given.width, (node + 1) * given.width);
  }
  const Links& links = data.links;
  if (links.matrix.rows() == 0) return;
  for (Index e = links.matrix.starts[node]; e < links.matrix.starts[node + 1]; ++e) {
    const int other = place(links.matrix.columns[e]);
    if (other < 0) continue;
    batch.links.matrix.push(other, links.matrix.values[e]);
    append(batch.links.features, links.features, e * links.edge_dim, (e + 1) * links.edge_dim);
  }
  batch.links.matrix.end_row();
}

Batch empty_like(const NodeData& data, Index nodes) {
  Batch batch{{{0, data.features.width, data.features.sparse}, {{}, data.links.edge_dim}}};
  const auto share = [&](const auto& all) {
    return std::min<Index>(std::ssize(all),
                           (1 + std::ssize(all) / std::max<Index>(1, data.features.rows)) * nodes);
  };
  batch.features.values.reserve(share(data.features.values));
  batch.links.matrix.columns.reserve(share(data.links.matrix.columns));
  batch.links.matrix.values.reserve(share(data.links.matrix.values));
  batch.links.features.reserve(share(data.links.features));
  return batch;
}

void make_operator(Batch& batch, Monitor& monitor) {
  if (batch.links.edge_dim > 0) return;
  batch.matrix = std::make_unique<SparseOperator>(batch.links.matrix, Permutation(), monitor);
  batch.links = {};
}

std::vector<bool> within_reach(const NodeData& data, std::span<const int> nodes, int hops) {
  std::vector<bool> reached(data.features.rows);
  std::vector<int> front(nodes.begin(), nodes.end());
  for (const int node : nodes) reached[node] = true;
  for (int hop = 0; hop < hops && std::ssize(nodes) < data.features.rows; ++hop) {
    for (const int node : std::exchange(front, {})) {
      data.links.matrix.for_row(node, [&](int other, double /*value*/) {
        if (!reached[other]) front.push_back(other);
        reached[other] = true;
      });
    }
  }
  return reached;
}

}  // namespace

std::vector<std::span<const int>> in_runs(const NodeData& data, std::span<const int> items) {
  constexpr Index kRunNodes = 512;
  const Index count = std::ssize(items);
  std::vector<std::span<const int>> runs(
      std::min(count, 1 + count * data.features.rows / (1 + data.items()) / kRunNodes));
  for (Index run = 0; run < std::ssize(runs); ++run)
    runs[run] = even_part(items, run, std::ssize(runs));
  return runs;
}

Batch batch_of_items(const NodeData& data, std::span<const int> items, Monitor& monitor) {
  Index nodes = 0;
  for (const int item : items) nodes += data.size_of(item);
  Batch batch = empty_like(data, nodes);
  if (!data.graph_starts.empty()) batch.graph_starts.push_back(0);
  for (const int item : items) {
    const int shift = static_cast<int>(batch.features.rows) - data.first_node(item);
    for (int node = data.first_node(item); node < data.first_node(item + 1); ++node)
      add_node(batch, data, node, [shift](int other) { return other + shift; });
    if (!data.graph_starts.empty())
      batch.graph_starts.push_back(static_cast<int>(batch.features.rows));
  }
  batch.rows = identity_permutation(static_cast<int>(items.size()));
  batch.wanted.assign_range(items);
  make_operator(batch, monitor);
  return batch;
}

Batch batch_around(const NodeData& data, std::span<const int> nodes, const NetworkOptions& options,
                   Monitor& monitor) {
  if (options.layer == Layer::dense) return batch_of_items(data, nodes, monitor);
  const int hops = (1 + static_cast<int>(options.hidden.size())) *
                   (options.layer == Layer::cheb ? options.order : 1);
  const std::vector<bool> reached = within_reach(data, nodes, hops);
  Permutation order = locality_order(data.links.matrix, monitor);
  std::erase_if(order, [&](int node) { return !reached[node]; });
  std::vector<int> places(data.features.rows, -1);
  for (int place = 0; place < std::ssize(order); ++place) places[order[place]] = place;

  Batch batch = empty_like(data, std::ssize(order));
  for (const int node : order) {
    add_node(batch, data, node, [&](int other) { return places[other]; });
    monitor.poll(data.links.matrix.length(node) + 16);
  }
  batch.rows = compose(places, nodes);
  std::ranges::sort(batch.rows);
  batch.wanted = compose(order, batch.rows);
  make_operator(batch, monitor);
  return batch;
}

}  // namespace graphmetry
