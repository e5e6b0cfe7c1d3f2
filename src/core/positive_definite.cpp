#include "core/positive_definite.hpp"

#include <cblas.h>

#include <stdexcept>
#include <utility>

#include "core/mirrored.hpp"
#include "core/serial_blas.hpp"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void dpotrf_(const char* triangle, const blasint* n, double* matrix, const blasint* stride,
             blasint* status, std::size_t);
void dpotri_(const char* triangle, const blasint* n, double* factor, const blasint* stride,
             blasint* status, std::size_t);
void dtrtri_(const char* triangle, const char* diagonal, const blasint* n, double* matrix,
             const blasint* stride, blasint* status, std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)

namespace graphmetry {
namespace {

/// Fortran's lower triangle is the upper one here.
bool succeeds(decltype(dpotrf_) routine, Matrix& matrix) {
  const auto n = static_cast<blasint>(matrix.rows());
  const SerialBlas serial;
  blasint status = 0;
  routine("L", &n, matrix.data(), &n, &status, 1);
  return status == 0;
}

void in_place(decltype(dpotrf_) routine, Matrix& matrix) {
  if (!succeeds(routine, matrix))
    throw std::runtime_error("a matrix that should be positive definite is not");
}

void invert_triangle(const char* triangle, const blasint* n, double* matrix, const blasint* stride,
                     blasint* status, std::size_t length) {
  dtrtri_(triangle, "N", n, matrix, stride, status, length, 1);
}

}  // namespace

std::optional<Matrix> inverse_factor(Matrix matrix) {
  if (!succeeds(dpotrf_, matrix) || !succeeds(invert_triangle, matrix)) return std::nullopt;
  matrix.triangularView<Eigen::StrictlyLower>().setZero();
  return matrix;
}

Matrix solve_positive(Matrix matrix, const Matrix& right_sides) {
  in_place(dpotrf_, matrix);
  const auto factor = std::as_const(matrix).triangularView<Eigen::Upper>();
  return factor.solve(factor.transpose().solve(right_sides));
}

Matrix invert_positive(Matrix matrix) {
  in_place(dpotrf_, matrix);
  in_place(dpotri_, matrix);
  return mirrored(std::move(matrix));
}

}  // namespace graphmetry
