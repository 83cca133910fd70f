#pragma once

#include <memory>

#include "base/matrix.hpp"
#include "kernel/kernel.hpp"

namespace widemargin {

// sum_j coefficient[p][j] * K(support vector j, x) for every problem p: the engine of prediction.
// Any number of threads may share one, and a row's result does not depend on its batch.
class Expansion {
 public:
  struct Traits {
    Index columns = 0;     // That X must have, at least.
    Index batch_rows = 1;  // The most rows that one call takes.
    double row_cycles = 1;
    bool has_single = false;  // Whether float32 is on offer, and faster.
  };

  struct Batch {
    double* sums;          // Problem p of the i-th row is at p * stride + i. It starts at zero.
    Index stride;          // A multiple of simd::kPadding.
    double* value_errors;  // In float32: for each row, a bound on one kernel value's error.
  };

  virtual ~Expansion() = default;

  const Traits& traits() const { return traits_; }

  // Throws if one of the rows holds NaN or infinity.
  virtual void evaluate(const Matrix& X, Indices rows, Precision precision, const Batch& out) = 0;

 protected:
  Traits traits_;
};

// The support vectors are borrowed.
std::unique_ptr<Expansion> kernel_expansion(const Matrix& support, const SparseLines& coefficients,
                                            const Kernel& kernel);

// For the linear kernel, through w. Null where w would take far more memory than the model.
std::unique_ptr<Expansion> linear_expansion(const Matrix& support, const SparseLines& coefficients);

// X holds the kernel values, those of support vector j in column support[j].
std::unique_ptr<Expansion> gram_expansion(Indices support, const SparseLines& coefficients);

// Each problem's w.
SparseLines linear_weights(const Matrix& support, const SparseLines& coefficients);

}  // namespace widemargin
