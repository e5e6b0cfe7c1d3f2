#include "graphmetry/population/permutation_test.hpp"

#include <algorithm>
#include <cmath>

#include "core/blocks.hpp"
#include "core/numbers.hpp"
#include "population/blind_alignment.hpp"
#include "population/entries.hpp"
#include "population/labels.hpp"
#include "population/null_distribution.hpp"

namespace graphmetry {
namespace {

constexpr int kMostPermutations = 10'000'000;

/// Removes the conditions from each row and scales it to norm 1, or sets it to 0 if only rounding
/// is left.
/// @returns the norms before scaling.
Vector standardize(Matrix& data, const Contrasts& contrasts, Monitor& monitor) {
  Vector norms(data.rows());
  const auto nuisance = contrasts.rows.topRows(contrasts.nuisance);
  parallel_rows(
      data.rows(), monitor,
      [&](Index e) {
        auto row = data.row(e);
        const double magnitude = row.cwiseAbs().maxCoeff();
        contrasts.center(row);
        for (Index c = 0; c < nuisance.rows(); ++c)
          row -= row.dot(nuisance.row(c)) * nuisance.row(c);
        norms[e] = row.cwiseAbs().maxCoeff() > 1e-13 * magnitude ? row.norm() : 0;
        row *= norms[e] > 0 ? 1 / norms[e] : 0;
      },
      rows_per_block(data.rows(), data.size()));
  return norms;
}

/// `averages` has a column of weights for the mean, and one for each group.
PermutationTestResult run_test(const Covariates& tested, const Matrix& averages,
                               const Population& graphs, const PermutationTestOptions& options,
                               const Conditions& conditions, const Progress& progress) {
  AlignAndCompute loop(graphs, {}, options, progress);
  require(options.n_permutations >= 1 && options.n_permutations <= kMostPermutations,
          "n_permutations must be between 1 and ", kMostPermutations, "; got ",
          options.n_permutations);
  Contrasts contrasts = make_contrasts(tested, conditions, graphs.size());
  PermutationTestResult result;
  const BlindAlignment alignment = align_blindly(loop, contrasts);
  result.converged = alignment.converged;
  if (!alignment.is_clear)
    contrasts = make_contrasts(tested, {with_curves(conditions.nuisance), conditions.blocks},
                               graphs.size());
  result.permutations = loop.permutations();

  Monitor& monitor = loop.sample().monitor();
  const Entries entries(loop.shape(), graphs.directed(), options.match.node_weight);
  const auto to_graph = [&](const Vector& values) {
    return loop.to_graph(entries.to_rows(values));
  };
  Matrix data = entries.gather(loop.sample());
  Matrix means(entries.size(), averages.cols());
  multiply_tall(data, averages, means, monitor);
  result.mean = to_graph(means.col(0));
  for (Index c = 1; c < means.cols(); ++c) result.group_means.push_back(to_graph(means.col(c)));

  const Vector norms = standardize(data, contrasts, monitor);
  Matrix products(entries.size(), contrasts.tested());
  multiply_tall(data, contrasts.rows.bottomRows(contrasts.tested()).transpose(), products, monitor);
  for (Index c = 0; c < contrasts.tested(); ++c) {
    result.effects.push_back(
        to_graph(norms.cwiseProduct(products * contrasts.to_effects.row(c).transpose())));
  }
  const Vector shares = products.rowwise().squaredNorm().cwiseMin(1);
  const Vector squares = entries.weights().cwiseProduct(norms.cwiseAbs2());
  const double total = squares.sum();
  result.statistic = squares.dot(shares);
  result.r2 = total > 0 ? result.statistic / total : kNaN;
  result.entry_r2 = to_graph((norms.array() > 0).select(shares, kNaN));

  Matrix design(graphs.size(), tested.values.cols() + conditions.nuisance.values.cols());
  design.leftCols(tested.values.cols()) = tested.values;
  if (design.cols() > tested.values.cols())
    design.rightCols(conditions.nuisance.values.cols()) = conditions.nuisance.values;
  const Arrangements arrangements(design, contrasts.blocks, options.n_permutations,
                                  Random(options.match.random_state).stream(-3));
  const NullDistribution null(data, total > 0 ? Vector(squares / total) : squares, contrasts,
                              arrangements, total > 0 ? result.r2 : 0, monitor);
  result.pvalue = null.pvalue();
  result.entry_pvalues =
      to_graph(shares.unaryExpr([&](double share) { return null.corrected_pvalue(share); }));
  result.exact = arrangements.are_all();
  result.n_permutations = arrangements.size() - (result.exact ? 1 : 0);
  return result;
}

}  // namespace

PermutationTestResult covariate_test(const Covariates& covariates, const Population& graphs,
                                     const PermutationTestOptions& options,
                                     const Conditions& conditions, const Progress& progress) {
  const Matrix average = Matrix::Ones(graphs.size(), 1) / graphs.size();
  return run_test(covariates, average, graphs, options, conditions, progress);
}

PermutationTestResult group_test(const Population& graphs, std::span<const int> groups,
                                 const PermutationTestOptions& options,
                                 const Conditions& conditions, const Progress& progress) {
  require(graphs.size() > 0, "the population is empty: it has no graphs");
  const std::vector<std::vector<Index>> members = members_by_label(groups, graphs.size(), "groups");
  const Index count = std::ssize(members);
  require(count >= 2, "all graphs are in one group; a test needs at least two");
  require(count < graphs.size(),
          "each graph is in a group of its own, so groups cannot be compared");
  Matrix indicators = Matrix::Zero(graphs.size(), 1 + count);
  indicators.col(0).setOnes();
  for (Index g = 0; g < graphs.size(); ++g) indicators(g, 1 + groups[g]) = 1;
  const Covariates tested{indicators.rightCols(count - 1),
                          std::vector<std::string>(count - 1, "group")};
  // Inside the product, each sum would be taken anew for each graph.
  const Vector shares = indicators.colwise().sum().cwiseInverse();
  return run_test(tested, indicators * shares.asDiagonal(), graphs, options, conditions, progress);
}

}  // namespace graphmetry
