#include "kernels/products.hpp"

#include "kernels/squares.hpp"

namespace graphmetry::testing {
namespace {

using kernels::Range;
using kernels::Square;

std::vector<Range> pieces(int size) {
  return size > 32 ? std::vector<Range>{{32, size}, {0, 32}} : std::vector<Range>{{0, size}};
}

TEST(Products, DenseAndSparseAgreeWithTheDefinition) {
  on_each_instruction_set([] {
    Random random(1);
    for (const int size : kSizes) {
      const Square left = random_square(size, random, 0.3);
      const Square right = random_square(size, random);
      const Square base = random_square(size, random);
      const Permutation p = random_permutation(size, random);
      Square dense(size);
      Square sparse(size);
      for (const Range range : pieces(size)) {
        kernels::transposed_product(left, p.data(), right, &base, range, dense);
        kernels::sparse_product(-2, kernels::to_sparse(left), right, p.data(), nullptr, range,
                                sparse);
      }
      const auto dense_entry = [&](int i, int j) {
        double sum = base[i][j];
        for (int k = 0; k < size; ++k) sum += left[p[k]][i] * right[k][j];
        return sum;
      };
      const auto sparse_entry = [&](int i, int j) {
        double sum = 0;
        for (int k = 0; k < size; ++k) sum -= 2 * left[i][k] * right[p[k]][j];
        return sum;
      };
      EXPECT_LT(largest_error(dense, dense_entry), 1e-4) << size;
      EXPECT_LT(largest_error(sparse, sparse_entry), 1e-4) << size;
    }
  });
}

TEST(Products, TransposesInPlace) {
  on_each_instruction_set([] {
    Random random(2);
    for (const int size : kSizes) {
      const Square before = random_square(size, random);
      Square matrix = before;
      for (const Range range : pieces(size)) kernels::transpose_in_place(range, matrix);
      EXPECT_EQ(largest_error(matrix, [&](int i, int j) { return before[j][i]; }), 0) << size;
    }
  });
}

}  // namespace
}  // namespace graphmetry::testing
