#include "kernel/embedding.hpp"

#include <algorithm>
#include <cmath>

namespace widemargin {
namespace {

// Enough rows to place a median well inside its column's spread.
constexpr Index kSampleRows = 47;
// A sparse product takes about twice as long for each term, and twice the memory.
constexpr double kSparseBelowDensity = 0.42;

// The row's product with itself. Several sums run side by side so that the loop vectorises.
template <class T, class Term>
double sum_terms(const T* values, Index count, Term term) {
  constexpr Index kWays = 8;
  double sums[kWays] = {};
  Index k = 0;
  for (; k + kWays <= count; k += kWays) {
    for (Index way = 0; way < kWays; ++way) sums[way] += term(values[k + way]);
  }
  double sum = 0;
  for (; k < count; ++k) sum += term(values[k]);
  for (double part : sums) sum += part;
  return sum;
}

template <class T>
double self_product(const Kernel& kernel, const T* values, Index count) {
  return kernel.type == Kernel::kLaplacian
             ? sum_terms(values, count, [](double x) { return std::abs(x); })
             : sum_terms(values, count, [](double x) { return x * x; });
}

// Whether the centre lies farther from the origin than most rows do from the centre.
bool is_offset(const Entries& centre, std::span<const Row<double>> rows) {
  double half_norm = 0;
  for (const auto& [column, value] : centre) half_norm += value * value / 2;
  const auto nearer = [&](const Row<double>& row) { return row.half_norm < half_norm; };
  return 2 * std::ranges::count_if(rows, nearer) >= std::ssize(rows);
}

}  // namespace

Embedding::Embedding(const Matrix& matrix, const Kernel& kernel)
    : kernel_(kernel), scale_(kernel.scale()), columns_(matrix) {
  std::vector<Index> sample(std::min(matrix.rows, kSampleRows));
  for (Index i = 0; i < std::ssize(sample); ++i) {
    sample[i] = (2 * i + 1) * matrix.rows / (2 * std::ssize(sample));
    check_finite(matrix, sample[i]);
  }
  if (kernel.of_distance() || kernel.type == Kernel::kLinear) find_centre(matrix, sample);

  RowStore<double> embedded;
  embed(matrix, sample, embedded);
  if (kernel.type == Kernel::kLinear && !is_offset(centre_entries_, embedded.rows)) {
    centre_entries_.clear();  // The kernel values then stay the model's own.
    embed(matrix, sample, embedded);
  }
  for (const Row<double>& row : embedded.rows) terms_ += row.count;
  terms_ /= std::max<Index>(std::ssize(sample), 1);
  const double most_terms = kSparseBelowDensity * width();
  sparse_ = columns_.renumbered() || terms_ <= most_terms || matrix.stored_per_row() <= most_terms;
  if (!sparse_) terms_ = width();
  if (!sparse_ || !matrix.sparse) {
    centre_.assign(width(), 0);
    for (const auto& [column, value] : centre_entries_) centre_[column] = value;
  }
}

void Embedding::find_centre(const Matrix& matrix, Indices sample) {
  // Only a column that is mostly non-zero can have a median other than zero.
  const Index count = std::ssize(sample);
  std::vector<std::int32_t> slot(width());
  for (Index row : sample) {
    matrix.for_entries(row, [&](Index k, double value) { slot[columns_.find(k)] += value != 0; });
  }
  std::vector<Index> candidates;
  for (Index k = 0; k < width(); ++k) {
    slot[k] = 2 * slot[k] > count ? std::ssize(candidates) : -1;
    if (slot[k] >= 0) candidates.push_back(k);
  }
  std::vector<double> table(candidates.size() * count);
  for (Index i = 0; i < count; ++i) {
    matrix.for_entries(sample[i], [&](Index k, double value) {
      if (const Index at = slot[columns_.find(k)]; at >= 0) table[at * count + i] = value;
    });
  }
  for (Index at = 0; at < std::ssize(candidates); ++at) {
    double* line = table.data() + at * count;
    std::nth_element(line, line + count / 2, line + count);
    const double median = line[count / 2];
    if (median != 0) centre_entries_.emplace_back(columns_.original(candidates[at]), median);
  }
}

double Embedding::cycles() const {
  constexpr double kFunctionCycles = 0.8;
  // Wide sparse panels do not fit the fastest cache.
  const double per_term = !sparse_ ? 1.0 / 15 : width() <= 256 ? 1.0 / 11 : 1.0 / 7;
  return kFunctionCycles + terms_ * per_term * (kernel_.type == Kernel::kLaplacian ? 3 : 1);
}

template <class T>
void Embedding::fill_dense(const Matrix& matrix, Index row, T* values) const {
  const double* const centre = centre_.data();
  const double scale = scale_;
  if (matrix.sparse) {
    for (Index k = 0; k < width(); ++k) values[k] = static_cast<T>(-centre[k] * scale);
  }
  matrix.for_entries(
      row, [=](Index k, double x) { values[k] = static_cast<T>((x - centre[k]) * scale); });
}

template <class T>
Index Embedding::fill_sparse(const Matrix& matrix, Index row, T* values, std::int32_t* columns,
                             double& unseen_norm) const {
  Index count = 0;
  const auto append = [&count, values, columns, scale = scale_](Index position, double x) {
    values[count] = static_cast<T>(x * scale);
    columns[count] = static_cast<std::int32_t>(position);
    count += !(x == 0);
  };
  if (!matrix.sparse && !centre_.empty()) {
    const double* const centre = centre_.data();
    matrix.for_entries(row, [&](Index k, double x) { append(k, x - centre[k]); });
    return count;
  }
  auto next = centre_entries_.begin();
  const auto end = centre_entries_.end();
  matrix.for_entries(row, [&](Index k, double x) {
    for (; next != end && next->first < k; ++next)
      append(columns_.find(next->first), -next->second);
    if (next != end && next->first == k) x -= next++->second;
    if (const Index position = columns_.find(k); position >= 0) {
      append(position, x);
    } else {
      x *= scale_;
      unseen_norm += self_product(kernel_, &x, 1);
    }
  });
  for (; next != end; ++next) append(columns_.find(next->first), -next->second);
  return count;
}

template <class T>
void Embedding::embed(const Matrix& matrix, Indices rows, RowStore<T>& out) const {
  // Dense input can be mostly zeros, so its room grows as needed; rows get their pointers last.
  const auto most_entries = [&](Index row) {
    if (!sparse_ || !matrix.sparse) return width();
    return matrix.start(row + 1) - matrix.start(row) + std::ssize(centre_entries_);
  };
  Index room = simd::kPadding;
  if (sparse_ && !matrix.sparse) {
    room += width() + static_cast<Index>(1.25 * terms_ * rows.size());
  } else {
    for (Index row : rows) room += most_entries(row);
  }
  out.values.reserve(room);
  if (sparse_) out.columns.reserve(room);
  out.rows.resize(rows.size());

  Index used = 0;
  for (Index i = 0; i < std::ssize(rows); ++i) {
    if (const Index needed = used + most_entries(rows[i]) + simd::kPadding; needed > room) {
      room = 2 * needed;
      out.values.grow(room, used);
      out.columns.grow(room, used);
    }
    T* values = out.values.data() + used;
    double norm = 0;
    Index count = width();
    if (sparse_) {
      count = fill_sparse(matrix, rows[i], values, out.columns.data() + used, norm);
    } else {
      fill_dense(matrix, rows[i], values);
    }
    norm += self_product(kernel_, values, count);
    if (!std::isfinite(norm)) {
      check_finite(matrix, rows[i]);
      norm = kInfinity;
    }
    out.rows[i] = {nullptr, nullptr, static_cast<std::int32_t>(count), static_cast<T>(norm / 2),
                   rows[i]};
    used += count;
  }
  std::fill_n(out.values.data() + used, simd::kPadding, T{0});
  used = 0;
  for (Row<T>& row : out.rows) {
    row.values = out.values.data() + used;
    if (sparse_) row.columns = out.columns.data() + used;
    used += row.count;
  }
}

template void Embedding::embed(const Matrix&, Indices, RowStore<float>&) const;
template void Embedding::embed(const Matrix&, Indices, RowStore<double>&) const;

}  // namespace widemargin
