#pragma once

#include <algorithm>
#include <optional>
#include <variant>

#include "base/pool.hpp"
#include "kernel/kernel.hpp"

namespace widemargin {

using Weights = std::span<const double>;

// How much longer a kernel value takes in float64.
inline constexpr double kDoubleCost = 2.5;

// Where a block goes: a pointer to each of its lines. Their type sets the precision.
template <class T>
using Lines = std::span<T* const>;
using BlockLines = std::variant<Lines<float>, Lines<double>>;

// The kernel matrix of a training set, which is all that the solver knows of the data. Dense,
// sparse, precomputed, cached and GPU engines differ only behind this line. An engine is shared by
// concurrent problems, and a result's bits depend on nothing but the arguments of its call.
class Engine {
 public:
  struct Traits {
    double magnitude = 1;     // The largest |K|.
    double single_error = 0;  // One value's rounding error; infinite if float32 cannot serve.
    double double_error = 0;
    double block_cycles = 1;    // About what one value of a block costs, in float32.
    double product_cycles = 1;  // And one term of a product.
    // Products go through w. They cost rows + sources, not their product, are always in float64,
    // and differ from the block's by a constant.
    bool explicit_weights = false;

    double error(Precision precision) const {
      return precision == Precision::kSingle ? single_error : double_error;
    }
    // No precision means the exact product.
    double cycles_of_product(double targets, double sources,
                             std::optional<Precision> precision) const {
      if (explicit_weights) return (targets + 3 * sources) * product_cycles;
      const double each = precision ? product_cycles : block_cycles;
      return targets * sources * each * (precision == Precision::kSingle ? 1 : kDoubleCost);
    }
  };

  virtual ~Engine() = default;

  const Traits& traits() const { return traits_; }

  // out[i][j] = K(rows[i], columns[j])
  virtual void block(Indices rows, Indices columns, BlockLines out, Pool& pool) = 0;

  // out[i] = sum_j K(targets[i], sources[j]) * weights[j]
  virtual void product(Indices targets, Indices sources, Weights weights, Precision precision,
                       std::span<double> out, Pool& pool) = 0;

  // The same product, as accurate as the engine can make it, and not worth caching.
  virtual void exact_product(Indices targets, Indices sources, Weights weights,
                             std::span<double> out, Pool& pool) {
    product(targets, sources, weights, Precision::kDouble, out, pool);
  }

 protected:
  Traits traits_;
};

}  // namespace widemargin
