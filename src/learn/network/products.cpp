#include "learn/network/products.hpp"

#include <cblas.h>

#include <bit>

#include "core/blocks.hpp"

namespace graphmetry {
namespace {

/// Up to here OpenBLAS multiplies without packing the factors first.
constexpr Index kBlockWork = 1'000'000;
constexpr Index kFewestRows = 128;
constexpr Index kMostSums = 16;

Index block_of(Index rows, Index work) {
  return std::max(kFewestRows, kBlockWork / (1 + work / (1 + rows)) - 1);
}

Index work_of(const LayerInput& x, Index width) {
  return width * (x.starts != nullptr ? kPassWork * x.starts[x.rows] : x.size());
}

void gemm(CBLAS_TRANSPOSE left_form, const Rows& left, CBLAS_TRANSPOSE right_form,
          const Rows& right, Write write, const Rows& out) {
  const auto size = [](Index value) { return static_cast<blasint>(value); };
  cblas_sgemm(CblasRowMajor, left_form, right_form, size(out.rows), size(out.width),
              size(left_form == CblasTrans ? left.rows : left.width), 1, left.data,
              size(left.width), right.data, size(right.width), write == Write::add ? 1 : 0,
              out.data, size(out.width));
}

Rows part(const Rows& all, Index begin, Index end) {
  return {all.row(begin), end - begin, all.width};
}

}  // namespace

void for_row_blocks(Index rows, Index work, Monitor& monitor,
                    const std::function<void(Index, Index)>& body) {
  const Index blocks = count_blocks(rows, block_of(rows, work));
  if (blocks == 1) return body(0, rows);
  if (blocks > 1) parallel_blocks(rows, count_blocks(rows, blocks), monitor, body);
}

void sum_row_blocks(Index rows, Index work, const Rows& out, Monitor& monitor,
                    const std::function<void(Index, Index, float*)>& body) {
  const Index block = block_of(rows, work);
  const auto add = [&](Index begin, Index end, float* sum) {
    for (; begin < end; begin += block) {
      body(begin, std::min(end, begin + block), sum);
      monitor.poll(block * out.width);
    }
  };
  // A sum of its own must be worth clearing and adding.
  const auto worth = static_cast<std::size_t>(
      std::clamp<Index>(work / (kBlockWork + 128 * out.size()), 1, kMostSums));
  const auto parts = static_cast<Index>(std::bit_floor(worth));
  if (parts == 1) return add(0, rows, out.data);
  std::vector<Buffer<float>> sums(parts);
  parallel_for(parts, monitor, [&](Index k) {
    if (k > 0) sums[k].assign(out.size(), 0);
    add(k * rows / parts, (k + 1) * rows / parts, k > 0 ? sums[k].data() : out.data);
  });
  for (Index k = 1; k < parts; ++k)
    out.matrix() += Rows{sums[k].data(), out.rows, out.width}.matrix();
}

void multiply_rows(const LayerInput& x, const Rows& weights, Write write, const Rows& out,
                   Monitor& monitor) {
  for_row_blocks(x.rows, work_of(x, out.width), monitor, [&](Index begin, Index end) {
    if (x.starts == nullptr)
      return gemm(CblasNoTrans, part(x, begin, end), CblasNoTrans, weights, write,
                  part(out, begin, end));
    kernels::multiply_sparse({x.starts, x.columns, x.data}, begin, end, weights.data, out.width,
                             write == Write::add, out.data);
  });
}

void multiply_back(const Rows& gradient, const Rows& weights, Write write, const Rows& out,
                   Monitor& monitor) {
  for_row_blocks(out.rows, out.rows * weights.size(), monitor, [&](Index begin, Index end) {
    gemm(CblasNoTrans, part(gradient, begin, end), CblasTrans, weights, write,
         part(out, begin, end));
  });
}

void add_weight_gradient(const LayerInput& x, const Rows& gradient, const Rows& out,
                         Monitor& monitor) {
  sum_row_blocks(x.rows, work_of(x, out.width), out, monitor,
                 [&](Index begin, Index end, float* sum) {
                   if (x.starts != nullptr)
                     return kernels::add_sparse_transposed({x.starts, x.columns, x.data}, begin,
                                                           end, gradient.data, out.width, sum);
                   gemm(CblasTrans, part(x, begin, end), CblasNoTrans, part(gradient, begin, end),
                        Write::add, {sum, out.rows, out.width});
                 });
}

}  // namespace graphmetry
