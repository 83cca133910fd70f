#include "kernel/gram_engine.hpp"

#include <cmath>

#include "base/buffer.hpp"
#include "kernel/combine.hpp"

namespace widemargin {
namespace {

// A square of this side and its mirror image stay in the cache.
constexpr Index kSquare = 128;
constexpr Index kPartColumns = 2048;
// A call into Python needs a large block to pay for itself.
constexpr Index kFunctionRows = 20 * kSourceGroup;
constexpr double kFunctionCycles = 30;
constexpr double kLookupCycles = 2;
// Relative to the largest value. It admits a matrix that was computed in float32.
constexpr double kAsymmetry = 1e-4;

struct Extent {
  double magnitude = 0;
  double asymmetry = 0;
  double poison = 0;  // NaN once a value is not finite.

  void add(double value, double mirror) {
    magnitude = std::max(magnitude, std::abs(value));
    asymmetry = std::max(asymmetry, std::abs(value - mirror));
    poison += (value - mirror) * 0;
  }
};

double checked_magnitude(const std::vector<Extent>& parts) {
  double magnitude = 0;
  for (const Extent& part : parts) {
    require(part.poison == 0, "the kernel matrix contains NaN or infinity");
    magnitude = std::max(magnitude, part.magnitude);
  }
  for (const Extent& part : parts) {
    require(part.asymmetry <= kAsymmetry * magnitude, "the kernel matrix is not symmetric");
  }
  return magnitude;
}

}  // namespace

GramEngine::GramEngine(const Matrix& gram, Indices origins, Pool& pool)
    : origins_(origins), part_rows_(kSourceGroup) {
  require(!gram.sparse, "a precomputed kernel matrix must be dense");
  require(gram.rows == gram.columns, "a precomputed kernel matrix must be square");
  function_ = [gram](Indices rows, Indices columns, double* out) {
    for (Index row : rows) {
      for (Index column : columns) *out++ = gram.at(row, column);
    }
  };
  std::vector<Extent> parts(ceil_div(gram.rows, kSquare));
  pool.for_ranges(gram.rows, kSquare, [&](Index begin, Index end) {
    // Four lines at once use more of each mirrored cache line, and break the chain of maxima.
    constexpr Index kWays = 4;
    Extent ways[kWays];
    for (Index first = begin; first < gram.rows; first += kSquare) {
      for (Index row = begin; row < end; row += kWays) {
        for (Index k = first; k < std::min(first + kSquare, gram.rows); ++k) {
          for (Index way = 0; way < kWays; ++way) {
            const Index i = std::min(row + way, end - 1);
            ways[way].add(gram.at(i, k), gram.at(k, i));
          }
        }
      }
    }
    Extent& part = parts[begin / kSquare];
    for (const Extent& way : ways) {
      part = {std::max(part.magnitude, way.magnitude), std::max(part.asymmetry, way.asymmetry),
              part.poison + way.poison};
    }
  });
  set_traits(checked_magnitude(parts), kLookupCycles);
}

GramEngine::GramEngine(GramFunction function, Indices origins, Pool& pool)
    : function_(std::move(function)), origins_(origins), part_rows_(kFunctionRows) {
  std::vector<Extent> parts(ceil_div(std::ssize(origins), kSquare));
  pool.for_ranges(std::ssize(origins), kSquare, [&](Index begin, Index end) {
    const Index side = end - begin;
    std::vector<double> square(side * side);
    function_(origins.subspan(begin, side), origins.subspan(begin, side), square.data());
    for (Index i = 0; i < side; ++i) {
      for (Index k = i; k < side; ++k)
        parts[begin / kSquare].add(square[i * side + k], square[k * side + i]);
    }
  });
  set_traits(checked_magnitude(parts), kFunctionCycles);
}

void GramEngine::set_traits(double magnitude, double cycles) {
  // The value's own rounding, its weight's, and the sum's.
  constexpr double kRoundings = 3;
  traits_.magnitude = magnitude;
  traits_.single_error = fits_single(magnitude)
                             ? kRoundings * unit_roundoff(Precision::kSingle) * magnitude
                             : kInfinity;
  traits_.double_error = kRoundings * unit_roundoff(Precision::kDouble) * magnitude;
  traits_.block_cycles = traits_.product_cycles = cycles;
}

// Calls consume(values, first row, rows, first column, columns) for parts that tile the block.
template <class Consume>
void GramEngine::for_parts(Indices rows, Indices columns, Pool& pool,
                           const Consume& consume) const {
  const auto callers = [&](Indices own) {
    std::vector<Index> numbers(own.size());
    std::ranges::transform(own, numbers.begin(), [&](Index i) { return origins_[i]; });
    return numbers;
  };
  const std::vector<Index> all_rows = callers(rows), all_columns = callers(columns);
  pool.for_ranges(std::ssize(columns), kPartColumns, [&](Index begin, Index end) {
    const Buffer<double> values(std::min(part_rows_, std::ssize(rows)) * (end - begin));
    for (Index first = 0; first < std::ssize(rows); first += part_rows_) {
      const Index count = std::min(part_rows_, std::ssize(rows) - first);
      function_(Indices(all_rows).subspan(first, count),
                Indices(all_columns).subspan(begin, end - begin), values.data());
      consume(values.data(), first, count, begin, end - begin);
      pool.checkpoint();
    }
  });
}

void GramEngine::block(Indices rows, Indices columns, BlockLines out, Pool& pool) {
  std::visit(
      [&](auto lines) {
        for_parts(rows, columns, pool,
                  [&](const double* values, Index first, Index count, Index at, Index size) {
                    for (Index i = 0; i < count; ++i)
                      std::copy_n(values + i * size, size, lines[first + i] + at);
                  });
      },
      out);
}

void GramEngine::product(Indices targets, Indices sources, Weights weights, Precision,
                         std::span<double> out, Pool& pool) {
  const auto add_scaled = simd::algebra().add_scaled;
  std::ranges::fill(out, 0);
  for_parts(sources, targets, pool,
            [&](const double* values, Index first, Index count, Index at, Index size) {
              for (Index i = 0; i < count; ++i)
                add_scaled(weights[first + i], values + i * size, &out[at], size);
            });
}

}  // namespace widemargin
