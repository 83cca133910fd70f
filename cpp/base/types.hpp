// The vocabulary that every layer shares.
#pragma once

#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace widemargin {

using Index = std::int64_t;
using Indices = std::span<const Index>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

// Rejects bad input. Python sees a ValueError.
inline void require(bool condition, const char* cause) {
  if (!condition) throw std::invalid_argument(cause);
}

}  // namespace widemargin
