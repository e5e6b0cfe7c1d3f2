#include "graphmetry/population/correlation_networks.hpp"

#include <array>

#include "core/numbers.hpp"
#include "core/serial_blas.hpp"
#include "graphmetry/core/error.hpp"
#include "graphmetry/core/threads.hpp"
#include "match/node_pairs.hpp"

namespace graphmetry {
namespace {

using Row = Eigen::Array<double, 1, Eigen::Dynamic>;

/// The usable series of a window, centred and of norm 1, with 0 for what is missing.
struct UsableSeries {
  std::vector<int> columns;
  Matrix values;
  bool complete = true;
};

UsableSeries standardize(const ConstMatrixRef& rows) {
  Row count = Row::Zero(rows.cols());
  Row low = Row::Constant(rows.cols(), kInfinity);
  Row high = -low;
  for (Index t = 0; t < rows.rows(); ++t) {
    for (Index c = 0; c < rows.cols(); ++c) {
      count[c] += std::isnan(rows(t, c)) ? 0 : 1;
      low[c] = std::min(low[c], rows(t, c));
      high[c] = std::max(high[c], rows(t, c));
    }
  }
  UsableSeries own;
  for (int c = 0; c < rows.cols(); ++c) {
    // Any two series that have two thirds of a window overlap in a third of it.
    if (3 * count[c] >= 2 * static_cast<double>(rows.rows()) && high[c] > low[c])
      own.columns.push_back(c);
  }
  own.complete = (count(own.columns) == static_cast<double>(rows.rows())).all();
  own.values = rows(Eigen::indexing::all, own.columns);
  const auto each_row = [&](const auto& change) {
    for (Index t = 0; t < rows.rows(); ++t) change(own.values.row(t).array());
  };
  // From 0 to 1 first, so that neither a unit nor an offset costs range or digits.
  const Row start = low(own.columns) / 2;
  const Row range = high(own.columns) / 2 - start;
  Row sums = Row::Zero(start.size());
  each_row([&](auto row) {
    row = (row / 2 - start) / range;
    sums += row.isNaN().select(0, row);
  });
  const Row means = sums / count(own.columns);
  sums.setZero();
  each_row([&](auto row) {
    row = row.isNaN().select(0, row - means);
    sums += row.square();
  });
  const Row scales = sums.rsqrt();
  each_row([&](auto row) { row *= scales; });
  return own;
}

/// Of a window's two columns, from their common rows alone.
double correlate_pair(const Matrix& pair) {
  std::vector<Index> common;
  for (Index t = 0; t < pair.rows(); ++t) {
    if (!pair.row(t).hasNaN()) common.push_back(t);
  }
  const UsableSeries both = standardize(pair(common, Eigen::indexing::all));
  return both.columns.size() == 2 ? both.values.col(0).dot(both.values.col(1)) : kNaN;
}

/// From the products of standardised series to correlations on each pair's common rows.
void restrict_to_common_rows(const Matrix& given, const Matrix& values, MatrixRef products) {
  const Matrix present = (!given.array().isNaN()).cast<double>();
  const auto with_present = [&](const Matrix& factor) {
    Matrix sums = Matrix::Zero(values.cols(), values.cols());
    add_transposed_product(factor, present, sums);
    return sums;
  };
  const Matrix counts = with_present(present);
  const Matrix sums = with_present(values);
  const Matrix squares = with_present(values.cwiseAbs2());
  const auto spread = [&](int i, int j) {
    const double left = squares(i, j) - sums(i, j) * sums(i, j) / counts(i, j);
    return left > 1e-4 ? std::sqrt(left) : kNaN;
  };
  for_each_node_pair(static_cast<int>(values.cols()), [&](int i, int j) {
    products(i, j) =
        (products(i, j) - sums(i, j) * sums(j, i) / counts(i, j)) / (spread(i, j) * spread(j, i));
    // An outlier in a row that the other series lacks leaves too few digits for these sums.
    if (std::isnan(products(i, j)))
      products(i, j) = correlate_pair(given(Eigen::indexing::all, std::array{i, j}));
  });
}

CorrelationNetwork correlate(const ConstMatrixRef& rows, Index last_row) {
  UsableSeries own = standardize(rows);
  const auto nodes = static_cast<int>(own.columns.size());
  GraphArray graph({nodes});
  auto weights = Matrix::Map(graph.values.data(), nodes, nodes);
  if (nodes > 1) add_upper_gram(own.values, weights);
  if (nodes > 1 && !own.complete) {
    restrict_to_common_rows(rows(Eigen::indexing::all, own.columns), own.values, weights);
  }
  weights.diagonal().setZero();
  for_each_node_pair(nodes, [&](int i, int j) {
    weights(j, i) = weights(i, j) = std::clamp(weights(i, j), -1.0, 1.0);
  });
  return {std::move(graph), std::move(own.columns), last_row};
}

}  // namespace

std::vector<CorrelationNetwork> correlation_networks(const ConstMatrixRef& table, int window,
                                                     const CorrelationOptions& options,
                                                     const Progress& progress) {
  require(!table.array().isInf().any(), "the series must be finite, with NaN for a missing value");
  const Index lost = options.series == Series::values ? 0 : 1;
  const Index rows = std::max<Index>(0, table.rows() - lost);
  const int step = options.step.value_or(window);
  require(window >= 3 && window <= rows && step >= 1, "window must be from 3 to the ", rows,
          " rows, and step positive; got ", window, " and ", step);
  Matrix changes;
  if (options.series == Series::changes)
    changes = table.bottomRows(rows) / 2 - table.topRows(rows) / 2;
  if (options.series == Series::log_changes) {
    require(!(table.array() <= 0).any(), "log_changes need positive values");
    const Matrix logs = table.unaryExpr([](double value) { return std::log(value); });
    changes = logs.bottomRows(rows) - logs.topRows(rows);
  }
  const ConstMatrixRef series = lost == 0 ? table : ConstMatrixRef(changes);

  std::vector<CorrelationNetwork> networks(1 + (rows - window) / step);
  Monitor monitor(progress);
  const SerialBlas serial;
  parallel_for(std::ssize(networks), monitor, [&](Index w) {
    networks[w] = correlate(series.middleRows(w * step, window), w * step + window + lost - 1);
  });
  return networks;
}

}  // namespace graphmetry
