#pragma once

#include "base/buffer.hpp"
#include "base/pool.hpp"

namespace widemargin {

// H = R'R with R upper triangular, for a matrix that gains and loses rows one at a time.
class Cholesky {
 public:
  // Makes room for H. Fill line(i)[j] for j >= i, then call factor().
  void reset(Index size);
  double* line(Index i) const { return memory_.data() + i * stride_; }
  Index size() const { return size_; }

  // These two return false if H is not positive definite. A failed append changes nothing.
  bool factor(Pool& pool);
  // `column` holds the new row's entries against the others, then its diagonal. It is overwritten.
  bool append(std::span<double> column);
  void remove(Index position);

  // x = R'^-1 x, for each of `count` vectors of size() elements that lie end to end.
  void solve_lower(double* x, Index count = 1) const;
  // x = R^-1 x
  void solve_upper(double* x) const;

 private:
  Buffer<double> memory_;
  Index stride_ = 0;
  Index size_ = 0;
};

}  // namespace widemargin
