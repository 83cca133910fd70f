#pragma once

#include <memory>

#include "base/matrix.hpp"
#include "kernel/column_map.hpp"
#include "kernel/engine.hpp"

namespace widemargin {

// w = sum_j weights[j] * matrix[rows[j]], by position in `columns`. Its terms can be many orders
// larger than w itself, so they are summed with twice the digits.
std::vector<double> sum_rows(const Matrix& matrix, const ColumnMap& columns, Indices rows,
                             Weights weights, Pool& pool);

// matrix[row] . w, with w by position in `columns`.
inline double row_times(const Matrix& matrix, Index row, const ColumnMap& columns, Weights w) {
  double sum = 0;
  matrix.for_entries(row, [&](Index k, double x) {
    if (const Index position = columns.find(k); position >= 0) sum += x * w[position];
  });
  return sum;
}

// The linear kernel: a product is X (X' weights), with no kernel values at all. Blocks come from
// another engine. Its row i is row origins[i] of the matrix.
class LinearEngine : public Engine {
 public:
  LinearEngine(std::unique_ptr<Engine> blocks, const Matrix& matrix, Indices origins);

  void block(Indices rows, Indices columns, BlockLines out, Pool& pool) override;
  void product(Indices targets, Indices sources, Weights weights, Precision precision,
               std::span<double> out, Pool& pool) override;

 private:
  const std::unique_ptr<Engine> blocks_;
  const Matrix matrix_;
  const Indices origins_;
  const ColumnMap columns_;
};

}  // namespace widemargin
