#include "kernel/tile_maker.hpp"

#include <algorithm>
#include <cmath>

namespace widemargin {
namespace {

// Up to this width, a sparse panel with a line for every column fits the second-level cache.
constexpr Index kNarrowWidth = 1024;
// The dense routine writes whole groups of six lines.
constexpr Index kSpareLines = 5;

// A distance kernel's value from the differences of the caller's own entries.
double direct_value(const Kernel& kernel, const Entries& left, const Entries& right) {
  const double scale = kernel.type == Kernel::kRbf ? std::sqrt(kernel.gamma) : kernel.gamma;
  double distance = 0;
  for (auto a = left.begin(), b = right.begin(); a != left.end() || b != right.end();) {
    const bool take_a = b == right.end() || (a != left.end() && a->first <= b->first);
    const bool take_b = a == left.end() || (b != right.end() && b->first <= a->first);
    const double difference = scale * ((take_a ? a++->second : 0) - (take_b ? b++->second : 0));
    distance += kernel.type == Kernel::kRbf ? difference * difference : std::abs(difference);
  }
  return scale == 0 ? 1 : std::exp(-distance);
}

}  // namespace

template <class T>
TileMaker<T>::TileMaker(const Embedding& embedding)
    : embedding_(embedding), half_norms_(routines_.lanes) {
  if (!embedding.sparse()) {
    panel_.reserve(round_up(embedding.width(), simd::kPadding) * routines_.lanes);
  } else if (embedding.width() > kNarrowWidth) {
    line_of_column_.resize(embedding.width());
  }
}

template <class T>
void TileMaker<T>::pack(const Matrix& matrix, Rows rows) {
  packed_matrix_ = &matrix;
  packed_ = rows;
  far_lanes_.clear();
  std::fill_n(half_norms_.data(), routines_.lanes, T{0});
  for (Index lane = 0; lane < std::ssize(rows); ++lane) {
    half_norms_[lane] = rows[lane].half_norm;
    if (rows[lane].half_norm > far_half_norm(kPrecisionOf<T>)) far_lanes_.push_back(lane);
  }
  if (embedding_.sparse()) {
    scatter();
  } else {
    routines_.pack(rows.data(), std::ssize(rows), panel_.data());
  }
}

// The panel is zero but for the positions in filled_, so that packing costs only the non-zeros.
template <class T>
void TileMaker<T>::scatter() {
  const bool wide = !line_of_column_.empty();
  for (Index position : filled_) panel_[position] = 0;
  for (std::int32_t column : packed_columns_) line_of_column_[column] = 0;

  Index entries = 0;
  for (const Row<T>& row : packed_) entries += row.count;
  filled_.resize(entries);
  packed_columns_.resize(wide ? entries + 1 : 0);
  std::int32_t lines = wide ? 0 : embedding_.width();
  Index* filled = filled_.data();
  const Index lanes = routines_.lanes;
  for (Index lane = 0; lane < std::ssize(packed_); ++lane) {
    for (std::int32_t column : std::span(packed_[lane].columns, packed_[lane].count)) {
      if (wide) {
        const bool unseen = line_of_column_[column] == 0;
        packed_columns_[lines] = column;
        lines += unseen;
        column = line_of_column_[column] |= lines & -std::int32_t{unseen};
      }
      *filled++ = column * lanes + lane;
    }
  }
  packed_columns_.resize(wide ? lines : 0);

  if (const Index size = (lines + 1) * lanes; size > panel_.capacity()) {
    panel_.reserve(wide ? size + size / 2 : size);
    std::fill_n(panel_.data(), panel_.capacity(), T{0});
  }
  filled = filled_.data();
  for (const Row<T>& row : packed_) {
    for (T value : std::span(row.values, row.count)) panel_[*filled++] = value;
  }
}

template <class T>
const Row<T>* TileMaker<T>::keep_packed_columns(Rows sources) {
  Index entries = 1;
  for (const Row<T>& source : sources) entries += source.count;
  T* values = narrowed_.values.reserve(entries);
  std::int32_t* lines = narrowed_.columns.reserve(entries);
  narrowed_.rows.assign(sources.begin(), sources.end());
  const std::int32_t* const line_of_column = line_of_column_.data();
  for (Row<T>& row : narrowed_.rows) {
    const Row<T> whole = row;
    Index kept = 0;
    for (Index e = 0; e < whole.count; ++e) {
      const std::int32_t line = line_of_column[whole.columns[e]];
      values[kept] = whole.values[e];
      lines[kept] = line;
      kept += line != 0;
    }
    row = {values, lines, static_cast<std::int32_t>(kept), whole.half_norm, whole.origin};
    values += kept;
    lines += kept;
  }
  return narrowed_.rows.data();
}

template <class T>
const T* TileMaker<T>::compute(const Matrix& matrix, Rows sources) {
  const Kernel& kernel = embedding_.kernel();
  if (const Index size = (std::ssize(sources) + kSpareLines) * routines_.lanes;
      size > tile_.capacity()) {
    std::fill_n(tile_.reserve(size), size, T{0});
  }
  const simd::Tile<T> tile{tile_.data(),
                           line_of_column_.empty() ? sources.data() : keep_packed_columns(sources),
                           std::ssize(sources), std::ssize(packed_)};
  const auto& products = embedding_.sparse() ? routines_.sparse_products : routines_.dense_products;
  products[kernel.type == Kernel::kLaplacian ? simd::kOverlap : simd::kDot](tile, panel_.data());
  if (kernel.of_distance()) {
    routines_.exponential(tile, half_norms_.data());
    redo_far_pairs(matrix, sources);
  } else if (kernel.type == Kernel::kPoly) {
    routines_.power(tile, static_cast<T>(kernel.coef0), kernel.degree);
  } else if (kernel.type == Kernel::kSigmoid) {
    routines_.hyperbolic_tangent(tile, static_cast<T>(kernel.coef0));
  }
  return tile.values;
}

// A row far from the centre is usually far from the other row too, and the rough value shows it.
template <class T>
void TileMaker<T>::redo_far_pairs(const Matrix& matrix, Rows sources) {
  constexpr Precision precision = kPrecisionOf<T>;
  constexpr T kNegligible = unit_roundoff(precision) / 256;
  // Below this sum of half norms, the rough value is right within a small factor.
  constexpr T kRoughlyRight = 1 / (64 * unit_roundoff(precision));
  for (Index s = 0; s < std::ssize(sources); ++s) {
    const Row<T>& source = sources[s];
    const bool far = source.half_norm > far_half_norm(precision);
    if (!far && far_lanes_.empty()) continue;
    T* line = tile_.data() + s * routines_.lanes;
    bool copied = false;
    const auto redo = [&](Index lane) {
      const T small = std::min(source.half_norm, half_norms_[lane]);
      const T large = std::max(source.half_norm, half_norms_[lane]);
      if (small + large < kRoughlyRight) {
        if (line[lane] < kNegligible) return;
      } else if (small < large / 4 && std::isfinite(large)) {
        line[lane] = 0;  // The triangle inequality sets them far apart.
        return;
      }
      if (!std::exchange(copied, true)) copy_non_zeros(matrix, source.origin, left_);
      copy_non_zeros(*packed_matrix_, packed_[lane].origin, right_);
      line[lane] = static_cast<T>(direct_value(embedding_.kernel(), left_, right_));
    };
    if (far) {
      for (Index lane = 0; lane < std::ssize(packed_); ++lane) redo(lane);
    } else {
      for (Index lane : far_lanes_) redo(lane);
    }
  }
}

template class TileMaker<float>;
template class TileMaker<double>;

}  // namespace widemargin
