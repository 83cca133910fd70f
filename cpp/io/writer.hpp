// Writes the LIBSVM text format.
#pragma once

#include <span>
#include <string>

#include "base/types.hpp"

namespace widemargin::io {

// As a number of digits: the fewest that read back as the same float64.
inline constexpr int kExactDigits = 0;

// Returns a line for each CSR row: its share of `labels` as by "%.17g", then its entries with
// `digits` significant digits. As in LIBSVM's files, a blank follows every word.
std::string format_rows(std::span<const double> labels, Indices starts, Indices indices,
                        std::span<const double> values, int digits);

}  // namespace widemargin::io
