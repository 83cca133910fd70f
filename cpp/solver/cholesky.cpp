#include "solver/cholesky.hpp"

#include <cmath>
#include <cstring>

#include "simd/dispatch.hpp"

namespace widemargin {
namespace {

// A panel of lines is updated in pieces that stay in the cache.
constexpr Index kPanelLines = 24;
constexpr Index kPieceDepth = 96;
constexpr Index kPieceColumns = 128;

// With room to grow, and an odd number of cache lines so that columns spread over the cache's sets.
Index stride_for(Index size) { return (ceil_div(size + size / 8 + 16, 8) | 1) * 8; }

}  // namespace

void Cholesky::reset(Index size) {
  size_ = size;
  stride_ = stride_for(size);
  memory_.reserve(stride_ * stride_);
}

bool Cholesky::factor(Pool& pool) {
  const auto subtract = simd::algebra().subtract_products;
  for (Index first = 0; first < size_; first += kPanelLines) {
    const Index lines = std::min(kPanelLines, size_ - first);
    for (Index i = first; i < first + lines; ++i) std::fill(line(i) + first, line(i) + i, 0);
    const Index grain = grain_for(first * lines / 6.0, kPieceColumns);
    pool.for_ranges(size_ - first, grain, [&](Index begin, Index end) {
      for (Index k = 0; k < first; k += kPieceDepth) {
        subtract(line(k) + first, line(k) + first + begin, stride_,
                 std::min(kPieceDepth, first - k), line(first) + first + begin, stride_, lines,
                 end - begin);
      }
    });
    for (Index i = first; i < first + lines; ++i) {
      double* const own = line(i);
      subtract(line(first) + i, line(first) + i, stride_, i - first, own + i, stride_, 1,
               size_ - i);
      if (!(own[i] > 0)) return false;
      const double inverse_root = 1 / std::sqrt(own[i]);
      for (Index j = i; j < size_; ++j) own[j] *= inverse_root;
    }
  }
  return true;
}

bool Cholesky::append(std::span<double> column) {
  solve_lower(column.data());
  const double pivot = column[size_] - simd::algebra().dot(column.data(), column.data(), size_);
  if (!(pivot > 0)) return false;
  if (size_ == stride_) {
    Cholesky larger;
    larger.reset(size_);
    for (Index i = 0; i < size_; ++i) std::copy(line(i) + i, line(i) + size_, larger.line(i) + i);
    *this = std::move(larger);
  }
  column[size_] = std::sqrt(pivot);
  for (Index i = 0; i <= size_; ++i) line(i)[size_] = column[i];
  ++size_;
  return true;
}

// Without the column, each later line has one entry below the diagonal, which a rotation removes.
void Cholesky::remove(Index position) {
  const auto rotate = simd::algebra().rotate;
  --size_;
  for (Index i = 0; i <= size_; ++i) {
    const Index from = std::max(position, i - 1);
    std::memmove(line(i) + from, line(i) + from + 1, (size_ - from) * sizeof(double));
    if (i <= position) continue;
    double *above = line(i - 1) + from, *below = line(i) + from;
    const double length = std::sqrt(*above * *above + *below * *below);
    rotate(*above / length, *below / length, above, below, size_ - from);
  }
}

void Cholesky::solve_lower(double* x, Index count) const {
  const auto add_scaled = simd::algebra().add_scaled;
  for (Index i = 0; i < size_; ++i) {
    const double inverse = 1 / line(i)[i];
    for (double* one = x; one < x + count * size_; one += size_) {
      one[i] *= inverse;
      add_scaled(-one[i], line(i) + i + 1, one + i + 1, size_ - i - 1);
    }
  }
}

void Cholesky::solve_upper(double* x) const {
  const auto dot = simd::algebra().dot;
  for (Index i = size_ - 1; i >= 0; --i) {
    x[i] = (x[i] - dot(line(i) + i + 1, x + i + 1, size_ - i - 1)) / line(i)[i];
  }
}

}  // namespace widemargin
