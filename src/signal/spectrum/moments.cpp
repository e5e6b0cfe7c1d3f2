#include "signal/spectrum/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "signal/random_signs.hpp"

namespace graphmetry {
namespace {

using std::numbers::pi;

constexpr int kFirstOrder = 100;
constexpr int kMostOrder = 12'800;
/// Repeated eigenvalues are never resolved, so the blur need not be below this part of the angle.
constexpr double kFinest = 1.0 / 100;
/// Values in the probes that are held at once.
constexpr Index kProbeValues = Index{1} << 22;

Eigen::RowVectorXd step_series(SoftEdge edge, Index order) {
  Eigen::RowVectorXd series(order + 1);
  series[0] = edge.angle / pi;
  for (Index j = 1; j <= order; ++j) {
    const auto frequency = static_cast<double>(j);
    series[j] = (j % 2 == 0 ? 2 : -2) * std::sin(frequency * edge.angle) / (pi * frequency) *
                std::exp(-std::pow(frequency * edge.width, 2) / 2);
  }
  return series;
}

}  // namespace

Matrix SoftEdge::series(double tail) const {
  return step_series(*this, static_cast<Index>(std::ceil(std::sqrt(-2 * std::log(tail)) / width)));
}

Matrix SoftEdge::low_pass(double excess) const {
  // Where the square of a blurred step is 1/2. The ripple is far below the last coefficient's
  // share.
  constexpr double kShift = 0.545;
  return SoftEdge{std::min(pi, angle + kShift * width), width}.series(
      std::min(0.03, 1 / std::sqrt(excess)));
}

int usual_probes(Index nodes) {
  return 8 * static_cast<int>(std::clamp<Index>(200'000 / nodes, 1, 16));
}

SpectralMoments::SpectralMoments(const SparseOperator& matrix, double lambda_max, int probes,
                                 std::uint64_t seed, const NullSpace* null_space)
    : matrix_(matrix),
      lambda_max_(lambda_max),
      probes_(probes),
      seed_(seed),
      null_space_(null_space),
      reach_(std::sqrt(2 * std::log(1000.0 + static_cast<double>(matrix.size())))) {}

void SpectralMoments::set_order(int order, Monitor& monitor) {
  order_ = order + order % 2;
  if (order_ < moments_.size()) return;
  const int steps = order_ / 2;
  Vector sums = Vector::Zero(2 * steps + 1);
  const Index batch = 8 * std::max<Index>(1, kProbeValues / 8 / matrix_.size());
  for (Index first = 0; first < probes_; first += batch) {
    Matrix probes = random_signs<double>(matrix_.size(), first, std::min(batch, probes_ - first),
                                         seed_, monitor);
    if (null_space_ != nullptr) probes -= null_space_->project(probes);
    sums += Recurrence{matrix_, lambda_max_, monitor}.moments(probes, steps,
                                                              probes_ <= batch ? &state_ : nullptr);
  }
  moments_ = sums / probes_;
}

double SpectralMoments::angle_of(double eigenvalue) const {
  return 2 * std::asin(std::sqrt(std::clamp(eigenvalue / lambda_max_, 0.0, 1.0)));
}

double SpectralMoments::eigenvalue_at(double angle) const {
  return lambda_max_ * std::pow(std::sin(std::clamp(angle, 0.0, pi) / 2), 2);
}

double SpectralMoments::count(double angle) const {
  const double nulls = null_space_ != nullptr ? null_space_->dimension() : 0;
  const double rest =
      step_series({std::clamp(angle, 0.0, pi), width()}, order()).dot(moments_.head(order() + 1));
  // The probes lose a little more or less than the null space's dimension.
  const double scale =
      moments_[0] > 0 ? (static_cast<double>(matrix_.size()) - nulls) / moments_[0] : 0;
  return nulls + scale * std::max(rest, 0.0);
}

double SpectralMoments::angle_at(double k) const {
  double low = 0;
  double high = pi;
  while (high - low > 1e-3 * width()) (count((low + high) / 2) < k ? low : high) = (low + high) / 2;
  return high;
}

bool SpectralMoments::is_exhausted() const { return order() >= kMostOrder; }

SoftEdge SpectralMoments::resolve(const std::function<double()>& angle, double slack,
                                  Monitor& monitor) {
  for (set_order(kFirstOrder, monitor);;) {
    const SoftEdge edge{angle(), width()};
    const double blurred = count(edge.angle + edge.width) - count(edge.angle - edge.width);
    const double allowed = 2 + slack * count(edge.angle);
    if (blurred <= allowed || edge.width <= kFinest * edge.angle || is_exhausted()) return edge;
    // Near 0 the blur holds eigenvalues in proportion to its width. Further up it is the edge of
    // the bulk that leaks, which a slightly narrower blur stops.
    const double most = edge.angle < 8 * edge.width ? 4 : 1.7;
    const double factor =
        edge.angle < 2 * edge.width ? most : std::clamp(1.25 * blurred / allowed, 1.4, most);
    set_order(std::min(kMostOrder, static_cast<int>(order() * factor)), monitor);
  }
}

}  // namespace graphmetry
