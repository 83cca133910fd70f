// The two passes over a block that make one step of SMO.
#pragma once

#include "simd/vector.hpp"

namespace widemargin::simd {
namespace {

// Returns the first largest score(k) over the block. Two maxima run side by side, to hide latency.
template <class T, class Score>
[[gnu::always_inline]] inline Pick<T> largest(Index size, Score score) {
  constexpr Index width = kWidth<T>;
  constexpr int ways = 2 * width <= kPadding ? 2 : 1;
  alignas(64) static constexpr T kCounting[kPadding] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                        8, 9, 10, 11, 12, 13, 14, 15};
  const Vector<T> none(static_cast<T>(-__builtin_inf()));
  Vector<T> best[ways], where[ways], here(T{0});
  WIDEMARGIN_UNROLL
  for (int way = 0; way < ways; ++way) best[way] = none, where[way] = here;
  for (Index k = 0; k < size; k += ways * width, here += T{ways * width}) {
    WIDEMARGIN_UNROLL
    for (int way = 0; way < ways; ++way) {
      const Vector<T> value = score(k + way * width);
      const auto better = value > best[way];
      // Positions only grow, so a maximum serves for a slower blend.
      where[way] = xsimd::max(where[way], here & xsimd::bitwise_cast(better));
      best[way] = xsimd::max(best[way], value);
    }
  }
  const T top = xsimd::reduce_max(xsimd::max(best[0], best[ways - 1]));
  Vector<T> first(static_cast<T>(size - 1));
  WIDEMARGIN_UNROLL
  for (int way = 0; way < ways; ++way) {
    const Vector<T> position = where[way] + load(kCounting + way * width);
    first = xsimd::min(first, xsimd::select(best[way] == top, position, first));
  }
  return {static_cast<Index>(xsimd::reduce_min(first)), top};
}

template <class T>
Pick<T> step_and_pick(const Sweep<T>& sweep, const T* rising, const T* falling, T step) {
  T* const residual = sweep.residual;
  const T* const penalty = sweep.rise_penalty;
  return largest<T>(sweep.size, [=](Index k) {
    const Vector<T> change = load(falling + k) - load(rising + k);
    const Vector<T> updated = xsimd::fma(Vector<T>(step), change, load(residual + k));
    updated.store_aligned(residual + k);
    return updated - load(penalty + k);
  });
}

// The second-order rule of Fan, Chen and Lin (2005): the gain is difference^2 / curvature.
template <class T>
Pick<T> pick_partner(const Sweep<T>& sweep, const T* line, Pick<T> top, T least_curvature) {
  const T* const residual = sweep.residual;
  const T* const penalty = sweep.fall_penalty;
  const T* const diagonal = sweep.diagonal;
  const Vector<T> top_diagonal(diagonal[top.position]), zero(T{0});
  Vector<T> widest = zero;
  const Pick<T> partner = largest<T>(sweep.size, [&](Index k) {
    const Vector<T> difference =
        xsimd::max(top.value - (load(residual + k) + load(penalty + k)), zero);
    const Vector<T> curvature =
        xsimd::fma(Vector<T>(T{-2}), load(line + k), top_diagonal + load(diagonal + k));
    widest = xsimd::max(widest, difference);
    return difference * difference / xsimd::max(curvature, Vector<T>(least_curvature));
  });
  return {partner.position, partner.value > 0 ? xsimd::reduce_max(widest) : 0};
}

}  // namespace
}  // namespace widemargin::simd
