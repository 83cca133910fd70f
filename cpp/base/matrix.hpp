#pragma once

#include <utility>

#include "base/types.hpp"

namespace widemargin {

// A borrowed view of the caller's matrix: dense with any strides or CSR, float or double.
// Everything reads it through for_entries, so no other code depends on those choices.
struct Matrix {
  Index rows = 0;
  Index columns = 0;
  const void* values = nullptr;
  bool single_precision = false;
  Index row_stride = 0;  // Dense, in elements.
  Index column_stride = 1;
  bool sparse = false;
  const void* indices = nullptr;  // Ascending within each row.
  const void* starts = nullptr;
  bool wide_indices = false;

  Index start(Index row) const { return sparse ? integer(starts, row) : row * columns; }
  Index stored() const { return start(rows); }
  double stored_per_row() const { return rows > 0 ? static_cast<double>(stored()) / rows : 0; }

  // Dense only.
  double at(Index row, Index column) const {
    const Index position = row * row_stride + column * column_stride;
    return single_precision ? static_cast<const float*>(values)[position]
                            : static_cast<const double*>(values)[position];
  }

  // Calls visit(column, value) for the row's stored entries, in column order.
  template <class Visit>
  [[gnu::always_inline]] void for_entries(Index row, Visit&& visit) const {
    if (single_precision) {
      visit_row(static_cast<const float*>(values), row, visit);
    } else {
      visit_row(static_cast<const double*>(values), row, visit);
    }
  }

 private:
  Index integer(const void* array, Index position) const {
    return wide_indices ? static_cast<const std::int64_t*>(array)[position]
                        : static_cast<const std::int32_t*>(array)[position];
  }

  template <class T, class Visit>
  [[gnu::always_inline]] void visit_row(const T* data, Index row, Visit& visit) const {
    if (sparse) {
      for (Index at = start(row), end = start(row + 1); at < end; ++at) {
        visit(integer(indices, at), double{data[at]});
      }
      return;
    }
    const T* line = data + row * row_stride;
    const Index count = columns;
    if (const Index step = column_stride; step == 1) {
      for (Index k = 0; k < count; ++k) visit(k, double{line[k]});
    } else {
      for (Index k = 0; k < count; ++k) visit(k, double{line[k * step]});
    }
  }
};

// An owned CSR matrix, such as a model's coefficients with a line for each problem.
struct SparseLines {
  std::vector<double> values;
  std::vector<Index> columns;
  std::vector<Index> starts = {0};

  Index lines() const { return std::ssize(starts) - 1; }
  Indices columns_of(Index line) const { return part(columns, line); }
  std::span<const double> values_of(Index line) const { return part(values, line); }

  void push(Index column, double value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void end_line() { starts.push_back(std::ssize(values)); }

  // Throws unless it is well formed and finite, with ascending columns below `column_count`.
  void check(Index line_count, Index column_count) const;

 private:
  template <class T>
  std::span<const T> part(const std::vector<T>& all, Index line) const {
    return {all.data() + starts[line], all.data() + starts[line + 1]};
  }
};

// Throws unless a CSR matrix's structure is sound, given the length of its arrays.
void check_structure(const Matrix& matrix, Index array_length);

// Throws, naming the place, if the row holds a NaN or an infinity.
void check_finite(const Matrix& matrix, Index row);

// The row's non-zeros as (column, value).
using Entries = std::vector<std::pair<Index, double>>;
void copy_non_zeros(const Matrix& matrix, Index row, Entries& out);

}  // namespace widemargin
