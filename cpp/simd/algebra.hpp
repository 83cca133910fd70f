// The loops under the Cholesky factor. BLAS would share one thread count among all callers in the
// process, and its sums would depend on that count.
#pragma once

#include "simd/vector.hpp"

namespace widemargin::simd {
namespace {

using Doubles = Vector<double>;
constexpr Index kDoubles = kWidth<double>;

double dot(const double* a, const double* b, Index size) {
  constexpr int kWays = 4;
  Doubles sums[kWays] = {0.0, 0.0, 0.0, 0.0};
  Index k = 0;
  for (; k + kWays * kDoubles <= size; k += kWays * kDoubles) {
    WIDEMARGIN_UNROLL
    for (int way = 0; way < kWays; ++way) {
      sums[way] = xsimd::fma(load(a + k + way * kDoubles), load(b + k + way * kDoubles), sums[way]);
    }
  }
  for (; k + kDoubles <= size; k += kDoubles)
    sums[0] = xsimd::fma(load(a + k), load(b + k), sums[0]);
  double sum = xsimd::reduce_add((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; k < size; ++k) sum += a[k] * b[k];
  return sum;
}

void add_scaled(double factor, const double* __restrict x, double* __restrict y, Index size) {
  for (Index k = 0; k < size; ++k) y[k] += factor * x[k];
}

void rotate(double cosine, double sine, double* __restrict a, double* __restrict b, Index size) {
  for (Index k = 0; k < size; ++k) {
    const double first = a[k], second = b[k];
    a[k] = cosine * first + sine * second;
    b[k] = cosine * second - sine * first;
  }
}

template <int lines>
void subtract_strip(const double* A, const double* B, Index stride, Index depth, double* C,
                    Index c_stride, Index columns) {
  Index j = 0;
  for (; j + 2 * kDoubles <= columns; j += 2 * kDoubles) {
    Doubles left[lines], right[lines];
    WIDEMARGIN_UNROLL
    for (int i = 0; i < lines; ++i) left[i] = right[i] = Doubles(0.0);
    for (Index k = 0; k < depth; ++k) {
      const Doubles b_left = load(B + k * stride + j),
                    b_right = load(B + k * stride + j + kDoubles);
      WIDEMARGIN_UNROLL
      for (int i = 0; i < lines; ++i) {
        const Doubles a(A[k * stride + i]);
        left[i] = xsimd::fma(a, b_left, left[i]);
        right[i] = xsimd::fma(a, b_right, right[i]);
      }
    }
    WIDEMARGIN_UNROLL
    for (int i = 0; i < lines; ++i) {
      double* out = C + i * c_stride + j;
      (load(out) - left[i]).store_unaligned(out);
      (load(out + kDoubles) - right[i]).store_unaligned(out + kDoubles);
    }
  }
  for (; j < columns; ++j) {
    double sums[lines] = {};
    for (Index k = 0; k < depth; ++k) {
      WIDEMARGIN_UNROLL
      for (int i = 0; i < lines; ++i) sums[i] += A[k * stride + i] * B[k * stride + j];
    }
    for (int i = 0; i < lines; ++i) C[i * c_stride + j] -= sums[i];
  }
}

void subtract_products(const double* A, const double* B, Index stride, Index depth, double* C,
                       Index c_stride, Index rows, Index columns) {
  Index i = 0;
  for (; i + kStripLines <= rows; i += kStripLines) {
    subtract_strip<kStripLines>(A + i, B, stride, depth, C + i * c_stride, c_stride, columns);
  }
  for (; i < rows; ++i)
    subtract_strip<1>(A + i, B, stride, depth, C + i * c_stride, c_stride, columns);
}

}  // namespace
}  // namespace widemargin::simd
