#include "match/faq.hpp"

#include <algorithm>
#include <cmath>

#include "match/placement.hpp"
#include "match/relaxation.hpp"

namespace graphmetry {
namespace {

using kernels::Square;

constexpr int kMostSteps = 30;
/// Stop when a step moves the plan by less than this, in root mean square over its rows.
constexpr double kSmallestMove = 0.03;

Square starting_plan(const Problem& problem, FaqStart start, Random& random,
                     Relaxation& relaxation) {
  const int size = problem.size();
  Square plan(size);
  if (start == FaqStart::identity) {
    for (int u = 0; u < size; ++u) plan[u][u] = 1;
    return plan;
  }
  Square scores(size);
  for (int u = 0; start == FaqStart::random && u < size; ++u) {
    std::generate_n(scores[u], size, [&] { return static_cast<float>(random.uniform()); });
  }
  relaxation.forbid(scores);
  relaxation.soften(scores, 1, true, plan);
  return plan;
}

/// The inner product of a plan with scores, which are finite wherever the plan is not zero.
double plan_product(const Square& plan, const Square& scores) {
  double sum = 0;
  for (int u = 0; u < plan.size(); ++u) {
    for (int i = 0; i < plan.size(); ++i) sum += plan[u][i] > 0 ? plan[u][i] * scores[u][i] : 0.0F;
  }
  return sum;
}

double permutation_product(std::span<const int> p, const Square& scores) {
  double sum = 0;
  for (int i = 0; i < std::ssize(p); ++i) sum += scores[p[i]][i];
  return sum;
}

}  // namespace

Permutation faq(const Problem& problem, FaqStart start, Random& random, Monitor& monitor) {
  const int size = problem.size();
  const Square* linear = problem.linear();
  Relaxation relaxation(problem, monitor);
  Square plan = starting_plan(problem, start, random, relaxation);
  Square gradient(size);
  {
    Square copy = plan;
    relaxation.gradient(copy, 0, gradient);
  }
  // The objective is quadratic, so these three follow each step without a pass over the matrices.
  double linear_part = linear != nullptr ? plan_product(plan, *linear) : 0;
  double quadratic_part = plan_product(plan, gradient) - linear_part;
  double squared_norm = plan_product(plan, plan);

  Placement vertex;
  for (int step = 0; step < kMostSteps; ++step) {
    const Permutation p = relaxation.harden(gradient, step < 2);
    vertex.reset(problem, p, monitor);
    const double linear_there = linear != nullptr ? permutation_product(p, *linear) : 0;
    const double quadratic_there = permutation_product(p, vertex.field()) - linear_there;
    const double mixed = permutation_product(p, gradient) - linear_there;
    const double slope = mixed - quadratic_part + linear_there - linear_part;
    const double curvature = quadratic_there - 2 * mixed + quadratic_part;
    const double t = curvature < 0 ? std::clamp(-slope / curvature, 0.0, 1.0) : 1.0;
    const double overlap = permutation_product(p, plan);
    const double move = t * std::sqrt(std::max(0.0, squared_norm - 2 * overlap + size) / size);

    const auto there = static_cast<float>(t);
    const float here = 1 - there;
    if (there == 0) break;
    for (int u = 0; u < size; ++u) {
      for (int i = 0; i < size; ++i) {
        plan[u][i] *= here;
        // Without the test, 0 times minus infinity would be NaN.
        gradient[u][i] = (here > 0 ? here * gradient[u][i] : 0.0F) + there * vertex.field()[u][i];
      }
    }
    for (int i = 0; i < size; ++i) plan[p[i]][i] += there;
    linear_part = std::lerp(linear_part, linear_there, t);
    quadratic_part =
        (1 - t) * (1 - t) * quadratic_part + 2 * t * (1 - t) * mixed + t * t * quadratic_there;
    squared_norm = (1 - t) * (1 - t) * squared_norm + 2 * t * (1 - t) * overlap + t * t * size;
    if (move < kSmallestMove) break;
  }
  relaxation.forbid(plan);
  return relaxation.harden(plan, true);
}

}  // namespace graphmetry
