// Products of source rows with a panel. Each is one chain of operations in column order, so its
// bits depend neither on its place in a tile nor on which of the two rows was packed.
#pragma once

#include "simd/vector.hpp"

namespace widemargin::simd {
namespace {

template <Product kind, class T>
[[gnu::always_inline]] inline Vector<T> accumulate(Vector<T> sum, Vector<T> a, Vector<T> b) {
  if constexpr (kind == kDot) {
    return xsimd::fma(a, b, sum);
  } else {
    const Vector<T> zero(T{0});
    return sum + xsimd::abs(xsimd::min(xsimd::max(b, xsimd::min(a, zero)), xsimd::max(a, zero)));
  }
}

// A dense panel is a sequence of strips, each two vectors wide and this deep.
constexpr Index strip_depth(Index width) { return (width + kPadding - 1) / kPadding * kPadding; }

template <class T>
void pack(const Row<T>* rows, Index count, T* panel) {
  constexpr Index width = kWidth<T>;
  const Index columns = rows[0].count;
  for (Index first = 0; first < strip_depth(count) && first < kLanes<T>; first += width) {
    T* out = panel + first / (2 * width) * 2 * width * strip_depth(columns) + first % (2 * width);
    const T* in[width];
    for (Index i = 0; i < width; ++i) in[i] = rows[first + i < count ? first + i : 0].values;
    for (Index k = 0; k < columns; k += width) {
      Vector<T> square[width];
      WIDEMARGIN_UNROLL
      for (Index i = 0; i < width; ++i) square[i] = load(in[i] + k);
      xsimd::transpose(square, square + width);
      WIDEMARGIN_UNROLL
      for (Index i = 0; i < width; ++i) square[i].store_aligned(out + (k + i) * 2 * width);
    }
  }
}

template <Product kind, class T>
void dense_products(const Tile<T>& tile, const T* panel) {
  constexpr Index width = kWidth<T>;
  const Index columns = tile.sources[0].count;
  for (Index first = 0; first < tile.count; first += kStripLines) {
    const T* in[kStripLines];
    WIDEMARGIN_UNROLL
    for (int s = 0; s < kStripLines; ++s) {
      in[s] = tile.sources[first + s < tile.count ? first + s : first].values;
    }
    for (Index lane = 0; lane < tile.lanes; lane += 2 * width) {
      const T* strip = panel + lane * strip_depth(columns);
      Vector<T> left[kStripLines], right[kStripLines];
      WIDEMARGIN_UNROLL
      for (int s = 0; s < kStripLines; ++s) left[s] = right[s] = Vector<T>(T{0});
      _Pragma("GCC unroll 2") for (Index k = 0; k < columns; ++k, strip += 2 * width) {
        const Vector<T> left_lanes = load(strip), right_lanes = load(strip + width);
        WIDEMARGIN_UNROLL
        for (int s = 0; s < kStripLines; ++s) {
          const Vector<T> value(in[s][k]);
          left[s] = accumulate<kind, T>(left[s], value, left_lanes);
          right[s] = accumulate<kind, T>(right[s], value, right_lanes);
        }
      }
      T* out = tile.values + first * kLanes<T> + lane;
      WIDEMARGIN_UNROLL
      for (int s = 0; s < kStripLines; ++s) {
        left[s].store_aligned(out + s * kLanes<T>);
        right[s].store_aligned(out + s * kLanes<T> + width);
      }
    }
  }
}

template <Product kind, class T, int vectors = kTileVectors>
void sparse_products(const Tile<T>& tile, const T* panel) {
  if constexpr (vectors > 2) {
    if (tile.lanes <= vectors / 2 * kWidth<T>) {
      return sparse_products<kind, T, vectors / 2>(tile, panel);
    }
  }
  for (Index s = 0; s < tile.count; ++s) {
    const Row<T>& source = tile.sources[s];
    Vector<T> sums[vectors];
    WIDEMARGIN_UNROLL
    for (int v = 0; v < vectors; ++v) sums[v] = Vector<T>(T{0});
    for (Index e = 0; e < source.count; ++e) {
      const Vector<T> value(source.values[e]);
      const T* line = panel + source.columns[e] * kLanes<T>;
      WIDEMARGIN_UNROLL
      for (int v = 0; v < vectors; ++v) {
        sums[v] = accumulate<kind, T>(sums[v], value, load(line + v * kWidth<T>));
      }
    }
    T* out = tile.values + s * kLanes<T>;
    WIDEMARGIN_UNROLL
    for (int v = 0; v < vectors; ++v) sums[v].store_aligned(out + v * kWidth<T>);
  }
}

// Sums in T, and adds to float64 once: callers keep `count` small to bound the rounding.
template <class T, int vectors>
[[gnu::always_inline]] inline void combine_vectors(const T* const* lines, const T* weights,
                                                   Index count, Index offset, double* out) {
  Vector<T> sums[vectors];
  WIDEMARGIN_UNROLL
  for (int v = 0; v < vectors; ++v) sums[v] = Vector<T>(T{0});
  for (Index s = 0; s < count; ++s) {
    const Vector<T> weight(weights[s]);
    const T* line = lines[s] + offset;
    WIDEMARGIN_UNROLL
    for (int v = 0; v < vectors; ++v) {
      sums[v] = xsimd::fma(weight, load(line + v * kWidth<T>), sums[v]);
    }
  }
  alignas(64) T partial[vectors * kWidth<T>];
  WIDEMARGIN_UNROLL
  for (int v = 0; v < vectors; ++v) sums[v].store_aligned(partial + v * kWidth<T>);
  for (Index k = 0; k < vectors * kWidth<T>; ++k) out[k] += partial[k];
}

template <class T>
void combine(const T* const* lines, const T* weights, Index count, Index offset, Index size,
             double* out) {
  Index k = 0;
  for (; k + kLanes<T> <= size; k += kLanes<T>) {
    combine_vectors<T, kTileVectors>(lines, weights, count, offset + k, out + k);
  }
  for (; k + 4 * kWidth<T> <= size; k += 4 * kWidth<T>) {
    combine_vectors<T, 4>(lines, weights, count, offset + k, out + k);
  }
  for (; k < size; k += kWidth<T>)
    combine_vectors<T, 1>(lines, weights, count, offset + k, out + k);
}

}  // namespace
}  // namespace widemargin::simd
