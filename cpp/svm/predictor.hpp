#pragma once

#include <variant>

#include "base/buffer.hpp"
#include "base/pool.hpp"
#include "base/shelf.hpp"
#include "kernel/expansion.hpp"

namespace widemargin {

// A model's decision function. Any number of threads may share one.
class Predictor {
 public:
  // A matrix of support vectors is borrowed. With a precomputed kernel they are column numbers.
  Predictor(const std::variant<Matrix, Indices>& support, const SparseLines& coefficients,
            std::vector<double> intercepts, Index classes, const Kernel& kernel, int device);

  Index problems() const { return std::ssize(intercepts_); }

  // Fills a rows x problems array, in float64.
  void decision_values(const Matrix& X, double* out, Pool& pool);

  // The class that wins most pairs, with ties to the first. Rows whose winner is beyond doubt in
  // float32 skip float64, so the result is always that of decision_values.
  void vote(const Matrix& X, Index* out, Pool& pool);

 private:
  struct Scratch {
    Buffer<double> sums, errors, wins, reach;
  };

  template <class Consume>
  void for_batches(const Matrix& X, Indices rows, Precision precision, Pool& pool,
                   const Consume& consume);
  void count_votes(const Expansion::Batch& batch, Indices rows, bool exact, Scratch& scratch,
                   Index* out) const;

  const std::vector<double> intercepts_;
  const Index classes_;
  const bool precomputed_;
  std::vector<double> error_growth_;
  std::unique_ptr<Expansion> expansion_;
  Shelf<Scratch> scratch_;
};

}  // namespace widemargin
