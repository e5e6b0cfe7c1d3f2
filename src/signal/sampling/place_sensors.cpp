#include "graphmetry/signal/place_sensors.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"
#include "graphmetry/core/error.hpp"
#include "signal/checks.hpp"
#include "signal/faint_edges.hpp"
#include "signal/random_signs.hpp"
#include "signal/sampling/sensor_field.hpp"

namespace graphmetry {
namespace {

constexpr Index kMostValues = 500'000'000;
constexpr Index kReadingValues = 100'000;
constexpr Index kFewestMixtures = 32;
/// Values closer than this tie, and the first node wins.
constexpr double kTie = 1e-7;
/// A resistance, in units of a node's own edges, across which an update would cancel too many
/// digits.
constexpr double kFarthestMove = 1000;
constexpr int kMostRounds = 30;
/// A round of exchanges that gains less than this part of the total is the last.
constexpr double kSettled = 1e-3;
constexpr double kSettledIfEstimated = 1e-2;

/// The first node of those allowed with about the greatest value.
template <class Allowed>
int best_node(const Vector& values, const Allowed& allowed) {
  double best = -kInfinity;
  for (int node = 0; node < values.size(); ++node) {
    if (values[node] > best && allowed(node)) best = values[node];
  }
  int node = 0;
  while (node < values.size() && !(values[node] >= best - kTie * std::abs(best) && allowed(node)))
    ++node;
  require(node < values.size(), "the variances overflow; rescale the weights");
  return node;
}

class Placer {
 public:
  Placer(const Graph& graph, int count, const PlacementOptions& options, Monitor& monitor)
      : graph_(graph),
        monitor_(monitor),
        count_(count),
        fixed_(graph.n_nodes()),
        open_(graph.n_nodes(), true) {
    for (const int node : options.forbidden) open_[node] = false;
    for (const int node : options.existing) {
      open_[node] = false;
      fixed_[node] = true;
    }
    const Index free = std::ranges::count(open_, true);
    require(count >= 0 && count <= free, "the number of sensors must be from 0 to the ", free,
            " nodes that are free; got ", count);
    require(Index{count} * graph.n_nodes() <= kMostValues, count, " sensors on ", graph.n_nodes(),
            " nodes are too many; the limit of their product is ", kMostValues);
    const std::vector<int> anchors = cover();
    field_.emplace(graph, fixed_, anchors, count + 1, monitor);
    if (!anchors.empty()) move_to_centres(anchors);
    for (const int node : field_->sensors()) open_[node] = false;
    if (options.readings.size() > 0) take_readings(options.readings);
  }

  void add_greedily() {
    monitor_.begin("placing sensors", count_);
    while (std::ssize(field_->sensors()) < count_) {
      const int node =
          best_open(has_readings() ? field_->gains_on(residuals()) : field_->gains({}));
      add(node, column_of(node));
      monitor_.advance();
    }
  }

  void exchange() {
    for (int round = 0; round < kMostRounds && std::ranges::contains(open_, true); ++round) {
      monitor_.begin(concat("moving sensors, round ", round + 1), count_);
      double gained = 0;
      for (const int node : std::vector(field_->sensors())) {
        gained += move(sensor_at(node));
        monitor_.advance();
      }
      if (gained <= (field_->is_estimated() ? kSettledIfEstimated : kSettled) * variances().sum())
        return;
    }
  }

  /// The order is that in which they would be given up, reversed.
  SensorPlacement finish() {
    const Vector at_nodes = variances();
    SensorPlacement result{std::vector<int>(count_),
                           Vector(count_ + 1),
                           at_nodes.cwiseSqrt() * unit_,
                           at_nodes.sum() * unit_ * unit_,
                           field_->is_estimated() && !has_readings(),
                           field_->converged()};
    result.std(uncovered_).setConstant(kInfinity);
    const auto covered = static_cast<double>(graph_.n_nodes() - std::ssize(uncovered_));
    double total = covered > 0 ? at_nodes.sum() : kInfinity;
    field_->freeze();
    for (int left = count_; left > 0; --left) {
      result.errors[left] = std::sqrt(total / covered);
      // Of those that are alone in their components, that of the smallest goes first.
      Index cheapest = 0;
      double least = kInfinity;
      for (Index s = 0; s < left; ++s) {
        const double loss = field_->loss_of(s);
        const auto size = [&](Index sensor) {
          return sizes_[graph_.components().labels[field_->sensors()[sensor]]];
        };
        if (loss < least * (1 - kTie) || (std::isinf(least) && size(s) < size(cheapest)))
          std::tie(least, cheapest) = std::pair(loss, s);
      }
      total += least;
      result.nodes[left - 1] = field_->sensors()[cheapest];
      field_->remove(cheapest);
      if (has_readings() && std::isfinite(total)) total = variances().sum();
    }
    result.errors[0] = std::sqrt(total / covered);
    result.errors *= unit_;
    return result;
  }

 private:
  [[nodiscard]] bool has_readings() const { return loads_.size() > 0; }

  /// Very many are replaced by random mixtures, whose mean squares are about the same.
  void take_readings(const Matrix& readings) {
    unit_ = unit_of(readings);
    const Index count =
        std::min(readings.cols(), std::max(kFewestMixtures, kReadingValues / readings.rows()));
    Matrix signals = readings / (unit_ * std::sqrt(readings.cols()));
    if (count < readings.cols()) {
      Matrix mixed(readings.rows(), count);
      multiply_tall(signals,
                    random_signs<double>(readings.cols(), 0, count, 0, monitor_) / std::sqrt(count),
                    mixed, monitor_);
      signals = std::move(mixed);
    }
    loads_.setZero(signals.rows(), count);
    for (int node = 0; node < graph_.n_nodes(); ++node) {
      graph_.weights().for_row(node, [&](int other, double weight) {
        loads_.row(node) += weight * (signals.row(node) - signals.row(other));
      });
    }
  }

  /// What interpolation leaves of the readings is C L times them.
  [[nodiscard]] Matrix residuals() { return field_->times(loads_); }

  [[nodiscard]] Vector variances() {
    return has_readings() ? Vector(residuals().rowwise().squaredNorm())
                          : Vector(field_->variances().cwiseMax(0));
  }

  double move_by_readings(Index sensor) {
    const int from = field_->sensors()[sensor];
    field_->remove(sensor);
    open_[from] = true;
    const Vector gains = field_->gains_on(residuals());
    const int node = best_open(gains);
    add(node, column_of(node));
    return gains[node] - gains[from];
  }

  /// A node in each component that is to get its first sensor. The others that have none are fixed.
  std::vector<int> cover() {
    const auto& labels = graph_.components().labels;
    const int components = graph_.components().count;
    sizes_.resize(components);
    std::vector<int> anchors(components, -1);
    std::vector<bool> covered(components);
    for (int node = 0; node < graph_.n_nodes(); ++node) {
      ++sizes_[labels[node]];
      if (open_[node]) anchors[labels[node]] = node;
      if (fixed_[node]) covered[labels[node]] = true;
    }
    std::erase_if(anchors, [&](int node) { return node < 0 || covered[labels[node]]; });
    std::ranges::stable_sort(anchors, std::greater(),
                             [&](int node) { return sizes_[labels[node]]; });
    std::vector<Index> room(components);
    Index total_room = 0;
    for (int node = 0; node < graph_.n_nodes(); ++node)
      (covered[labels[node]] ? total_room : room[labels[node]]) += open_[node] ? 1 : 0;
    const bool all = std::ssize(anchors) <= std::max(2, count_ / 2);
    Index taken = 0;
    for (; taken < std::min<Index>(count_, std::ssize(anchors)); ++taken) {
      const int component = labels[anchors[taken]];
      if (!all && total_room >= count_ && 10 * sizes_[component] * count_ < graph_.n_nodes()) break;
      covered[component] = true;
      total_room += room[component];
    }
    anchors.resize(taken);
    for (int node = 0; node < graph_.n_nodes(); ++node) {
      if (covered[labels[node]]) continue;
      uncovered_.push_back(node);
      fixed_[node] = true;
      open_[node] = false;
    }
    return anchors;
  }

  /// The best single sensor of a component has the least sum of resistances to its nodes.
  void move_to_centres(const std::vector<int>& anchors) {
    const Vector nearness = -field_->centred_variances();
    const std::vector<int>& labels = graph_.components().labels;
    std::vector<int> centres;
    centres.reserve(anchors.size());
    for (const int anchor : anchors) {
      centres.push_back(best_node(
          nearness, [&](int node) { return open_[node] && labels[node] == labels[anchor]; }));
    }
    const auto is_far = [&](int node) {
      return field_->variances()[node] * graph_.degrees()[node] > kFarthestMove;
    };
    if (std::ranges::any_of(centres, is_far)) {
      field_.emplace(graph_, fixed_, centres, count_, monitor_);
      return;
    }
    for (std::size_t k = 0; k < anchors.size(); ++k) {
      if (centres[k] == anchors[k]) continue;
      field_->add(centres[k], column_of(centres[k]));
      field_->remove(sensor_at(anchors[k]));
    }
  }

  [[nodiscard]] Index sensor_at(int node) const {
    return std::ranges::find(field_->sensors(), node) - field_->sensors().begin();
  }

  [[nodiscard]] int best_open(const Vector& gains) const {
    return best_node(gains, [&](int node) { return open_[node]; });
  }

  [[nodiscard]] Vector column_of(int node) {
    return field_->times(Vector::Unit(graph_.n_nodes(), node));
  }

  void add(int node, const Vector& column) {
    field_->add(node, column);
    open_[node] = false;
  }

  /// @returns what it gains, which is computed exactly even where the choice was an estimate.
  double move(Index sensor) {
    const Vector freed = field_->freed_by(sensor);
    if (freed.size() == 0) return 0;
    if (has_readings()) return move_by_readings(sensor);
    const int node = best_open(field_->gains(freed));
    const Vector column = column_of(node) + freed[node] * freed;
    const double gain = column.squaredNorm() / column[node] - freed.squaredNorm();
    if (!(gain > kTie * freed.squaredNorm())) return 0;
    open_[field_->sensors()[sensor]] = true;
    field_->remove(sensor);
    add(node, column);
    return gain;
  }

  const Graph& graph_;
  Monitor& monitor_;
  int count_;
  std::vector<bool> fixed_;
  std::vector<bool> open_;
  std::vector<Index> sizes_;  ///< Of the components.
  std::vector<int> uncovered_;
  std::optional<SensorField> field_;
  Matrix loads_;  ///< The Laplacian times the readings, in their unit.
  double unit_ = 1;
};

}  // namespace

SensorPlacement place_sensors(const Graph& graph, int count, const PlacementOptions& options,
                              const Progress& progress) {
  graph.require_positive("placing sensors");
  check_nodes(graph, options.existing, "existing");
  check_nodes(graph, options.forbidden, "forbidden");
  if (options.readings.size() > 0) check_signals(graph, options.readings);
  Monitor monitor(progress);
  const bool firm = options.readings.size() == 0 && has_faint_nodes(graph);
  const Graph model = firm ? with_firmer_edges(graph) : graph;
  Placer placer(model, count, options, monitor);
  placer.add_greedily();
  if (options.exchanges) placer.exchange();
  return placer.finish();
}

}  // namespace graphmetry
