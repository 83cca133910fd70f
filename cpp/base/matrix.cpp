#include "base/matrix.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace widemargin {

void SparseLines::check(Index line_count, Index column_count) const {
  require(lines() == line_count, "the coefficients need one line for each problem");
  require(values.size() == columns.size(), "the coefficients' arrays differ in length");
  const Matrix view{.rows = line_count,
                    .columns = column_count,
                    .values = values.data(),
                    .sparse = true,
                    .indices = columns.data(),
                    .starts = starts.data(),
                    .wide_indices = true};
  check_structure(view, std::ssize(values));
  require(view.stored() == std::ssize(values), "the coefficients' arrays differ in length");
  require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
          "the coefficients contain NaN or infinity");
}

void check_structure(const Matrix& matrix, Index array_length) {
  require(matrix.start(0) == 0, "a sparse matrix's row pointers must start at zero");
  for (Index row = 0; row < matrix.rows; ++row) {
    const Index end = matrix.start(row + 1);
    require(matrix.start(row) <= end && end <= array_length,
            "a sparse matrix's row pointers descend or pass the end of its data");
    Index previous = -1;
    bool ascending = true;
    matrix.for_entries(row, [&](Index column, double) {
      ascending &= column > previous;
      previous = column;
    });
    require(ascending && previous < matrix.columns,
            "a sparse matrix's column indices must be sorted, distinct and within its shape");
  }
}

void check_finite(const Matrix& matrix, Index row) {
  // x - x has no bits set unless it is NaN. In this form the loop vectorises.
  std::uint64_t bits = 0;
  matrix.for_entries(
      row, [&](Index, double value) { bits |= std::bit_cast<std::uint64_t>(value - value); });
  if (bits == 0) return;
  matrix.for_entries(row, [&](Index column, double value) {
    if (std::isfinite(value)) return;
    throw std::invalid_argument(std::string("Input X contains ") +
                                (std::isnan(value) ? "NaN" : "infinity") + " in row " +
                                std::to_string(row) + ", column " + std::to_string(column) + ".");
  });
}

void copy_non_zeros(const Matrix& matrix, Index row, Entries& out) {
  out.clear();
  matrix.for_entries(row, [&](Index column, double value) {
    if (value != 0) out.emplace_back(column, value);
  });
}

}  // namespace widemargin
