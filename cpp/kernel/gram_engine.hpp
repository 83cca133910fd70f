#pragma once

#include <functional>

#include "base/matrix.hpp"
#include "kernel/engine.hpp"

namespace widemargin {

// Writes K(rows, columns), in the caller's row numbers, to `out` line by line.
using GramFunction = std::function<void(Indices rows, Indices columns, double* out)>;

// Takes kernel values from the caller. Its row i is the caller's row origins[i].
class GramEngine : public Engine {
 public:
  // Both throw if the values are not finite and symmetric. A function is checked on its diagonal.
  GramEngine(const Matrix& gram, Indices origins, Pool& pool);
  GramEngine(GramFunction function, Indices origins, Pool& pool);

  void block(Indices rows, Indices columns, BlockLines out, Pool& pool) override;
  void product(Indices targets, Indices sources, Weights weights, Precision precision,
               std::span<double> out, Pool& pool) override;

 private:
  void set_traits(double magnitude, double cycles);
  template <class Consume>
  void for_parts(Indices rows, Indices columns, Pool& pool, const Consume& consume) const;

  GramFunction function_;
  Indices origins_;
  Index part_rows_;
};

}  // namespace widemargin
