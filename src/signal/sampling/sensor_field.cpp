#include "signal/sampling/sensor_field.hpp"

#include <cmath>
#include <limits>

#include "signal/random_signs.hpp"

namespace graphmetry {
namespace {

constexpr int kMostExactNodes = 6000;
constexpr Index kProbes = 32;
constexpr Index kExpectedSolves = 1000;

std::vector<bool> with_nodes(std::vector<bool> mask, const std::vector<int>& nodes) {
  for (const int node : nodes) mask[node] = true;
  return mask;
}

}  // namespace

SensorField::SensorField(const Graph& graph, std::vector<bool> fixed, std::vector<int> sensors,
                         Index capacity, Monitor& monitor)
    : graph_(graph),
      monitor_(monitor),
      sensors_(std::move(sensors)),
      grounded_(with_nodes(fixed, sensors_)),
      solver_(graph, {Laplacian::combinatorial, grounded_, {}}, kExpectedSolves, {}, monitor),
      harmonics_(large_matrix(capacity, graph.n_nodes())),
      squared_norms_(capacity) {
  const std::vector<int>& components = graph.components().labels;
  for (int node = 0; node < graph.n_nodes(); ++node) {
    if (fixed[node]) known_.push_back(node);
  }
  for (Index s = 0; s < std::ssize(sensors_); ++s) {
    for (int node = 0; node < graph.n_nodes(); ++node)
      harmonics_(s, node) = components[node] == components[sensors_[s]] ? 1 : 0;
    squared_norms_[s] = harmonics_.row(s).sum();
  }
  graph.n_nodes() <= kMostExactNodes ? start_exactly() : start_from_samples();
}

void SensorField::start_exactly() {
  const int n = graph_.n_nodes();
  variances_.resize(n);
  squares_.resize(n);
  const Index batch = signals_per_batch(n);
  for (Index first = 0; first < n; first += batch) {
    Matrix columns = Matrix::Zero(n, std::min(batch, n - first));
    for (Index c = 0; c < columns.cols(); ++c) columns(first + c, c) = grounded_[first + c] ? 0 : 1;
    converged_ = solver_.solve(columns) && converged_;
    variances_.segment(first, columns.cols()) = columns.diagonal(-first);
    auto squares = squares_.segment(first, columns.cols());
    squares.setZero();
    for (int node = 0; node < n; ++node) squares += columns.row(node).cwiseAbs2();
  }
}

void SensorField::start_from_samples() {
  const int n = graph_.n_nodes();
  samples_ = large_matrix(n, 2 * kProbes);
  samples_ << random_currents(graph_, kProbes, 0, monitor_),
      random_signs<double>(n, 0, kProbes, 0, monitor_);
  for (int node = 0; node < n; ++node) {
    if (grounded_[node]) samples_.row(node).setZero();
  }
  converged_ = solver_.solve(samples_) && converged_;
  read_samples();
}

void SensorField::read_samples() {
  variances_.resize(graph_.n_nodes());
  squares_.resize(graph_.n_nodes());
  parallel_rows(graph_.n_nodes(), monitor_, [&](int node) {
    variances_[node] = samples_.row(node).head<kProbes>().squaredNorm() / kProbes;
    squares_[node] = samples_.row(node).tail<kProbes>().squaredNorm() / kProbes;
  });
}

Matrix SensorField::times(Matrix x) {
  const auto harmonics = harmonics_.topRows(std::ssize(sensors_));
  // The sensors take up the whole load, so that none flows to a grounded node that has none.
  Matrix at_sensors(harmonics.rows(), x.cols());
  const bool one = x.cols() == 1;
  const auto flat = [](Matrix& matrix) { return Vector::Map(matrix.data(), matrix.size()); };
  if (one) {
    flat(at_sensors).noalias() = harmonics * flat(x);
  } else {
    multiply(harmonics, x, at_sensors);
  }
  x(sensors_, Eigen::indexing::all) -= at_sensors;
  for (int node = 0; node < graph_.n_nodes(); ++node) {
    if (grounded_[node]) x.row(node).setZero();
  }
  converged_ = solver_.solve(x) && converged_;
  at_sensors = -x(sensors_, Eigen::indexing::all);
  if (one) {
    flat(x).noalias() += harmonics.transpose() * flat(at_sensors);
  } else {
    add_transposed_product(harmonics, at_sensors, x);
  }
  return x;
}

Vector SensorField::centred_variances() {
  const std::vector<int>& labels = graph_.components().labels;
  const int components = graph_.components().count;
  Vector sizes = Vector::Zero(components);
  for (const int label : labels) ++sizes[label];
  if (!is_estimated())
    return variances_ - 2 * times(Vector::Ones(graph_.n_nodes())).cwiseQuotient(sizes(labels));
  Matrix means = Matrix::Zero(components, kProbes);
  for (int node = 0; node < graph_.n_nodes(); ++node)
    means.row(labels[node]) += samples_.row(node).head<kProbes>() / sizes[labels[node]];
  // Not `rowwise` on an indexed view, which would copy the whole index for each row.
  return Vector::NullaryExpr(graph_.n_nodes(), [&](Index node) {
    return (samples_.row(node).head<kProbes>() - means.row(labels[node])).squaredNorm() / kProbes;
  });
}

Vector SensorField::gains(const Vector& freed) {
  Eigen::ArrayXd squares = squares_;
  Eigen::ArrayXd variances = variances_;
  if (freed.size() > 0) {
    squares += freed.array() * (2 * times(freed) + freed.squaredNorm() * freed).array();
    variances += freed.array().square();
  }
  return (variances > 0).select(squares / variances, 0);
}

// A sensor at j takes C e_j / C_jj times its own residual off all residuals.
Vector SensorField::gains_on(const Matrix& residuals) {
  const Eigen::ArrayXd agreement = times(residuals).cwiseProduct(residuals).rowwise().sum();
  const Eigen::ArrayXd own = residuals.rowwise().squaredNorm();
  const Eigen::ArrayXd variances = variances_;
  return (variances > 0)
      .select((2 * agreement - own * squares_.array() / variances) / variances, 0);
}

double SensorField::pull(int node, Index sensor) const {
  double sum = 0;
  graph_.weights().for_row(
      node, [&](int other, double weight) { sum += weight * harmonics_(sensor, other); });
  return sum;
}

double SensorField::conductance(Index sensor) const {
  double sum = 0;
  for (const std::vector<int>* nodes : {&known_, &sensors_}) {
    for (const int node : *nodes) sum += node == sensors_[sensor] ? 0 : pull(node, sensor);
  }
  return sum;
}

Vector SensorField::freed_by(Index sensor) const {
  const double total = conductance(sensor);
  return total > 0 ? Vector(harmonics_.row(sensor) / std::sqrt(total)) : Vector();
}

double SensorField::loss_of(Index sensor) const {
  const double total = conductance(sensor);
  return total > 0 ? squared_norms_[sensor] / total : std::numeric_limits<double>::infinity();
}

/// Before the harmonic functions change.
void SensorField::update(const Vector& v, double sign) {
  squares_.array() += v.array() * (2 * sign * times(v) + v.squaredNorm() * v).array();
  variances_ += sign * v.cwiseAbs2();
}

void SensorField::add(int node, const Vector& column) {
  const Eigen::RowVectorXd harmonic = column / column[node];
  if (is_estimated()) {
    const Eigen::RowVectorXd there = samples_.row(node);
    parallel_rows(samples_.rows(), monitor_,
                  [&](int row) { samples_.row(row) -= harmonic[row] * there; });
    read_samples();
  } else {
    update(column / std::sqrt(column[node]), -1);
  }
  variances_[node] = squares_[node] = 0;
  const Index count = std::ssize(sensors_);
  parallel_rows(
      count, monitor_,
      [&](Index s) {
        harmonics_.row(s) -= double{harmonics_(s, node)} * harmonic;
        squared_norms_[s] = harmonics_.row(s).squaredNorm();
      },
      rows_per_block(count, count * harmonic.size()));
  harmonics_.row(count) = harmonic;
  squared_norms_[count] = harmonic.squaredNorm();
  sensors_.push_back(node);
}

void SensorField::remove(Index sensor) {
  const Vector v = freed_by(sensor);
  if (!frozen_ && v.size() > 0 && is_estimated()) {
    Eigen::RowVectorXd shift(2 * kProbes);
    shift << random_signs<double>(1, 0, kProbes, ++removals_, monitor_),
        v.transpose() * random_signs<double>(v.size(), 0, kProbes, 0, monitor_);
    parallel_rows(samples_.rows(), monitor_, [&](int row) { samples_.row(row) += v[row] * shift; });
    read_samples();
  } else if (!frozen_ && v.size() > 0) {
    update(v, 1);
  }
  const double total = conductance(sensor);
  const Index count = std::ssize(sensors_);
  parallel_rows(
      v.size() > 0 ? count : 0, monitor_,
      [&](Index s) {
        const double share = s == sensor ? 0 : pull(sensors_[s], sensor) / total;
        if (share == 0) return;
        harmonics_.row(s) += share * harmonics_.row(sensor);
        squared_norms_[s] = harmonics_.row(s).squaredNorm();
      },
      rows_per_block(count, count * v.size()));
  harmonics_.row(sensor) = harmonics_.row(count - 1);
  squared_norms_[sensor] = squared_norms_[count - 1];
  sensors_[sensor] = sensors_.back();
  sensors_.pop_back();
}

}  // namespace graphmetry
