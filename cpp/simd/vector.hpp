// What the routines share. Like them, it is private to each compilation of target.cpp.
#pragma once

#include <xsimd/xsimd.hpp>

#include "simd/routines.hpp"

#define WIDEMARGIN_UNROLL _Pragma("GCC unroll 16")

namespace widemargin::simd {
namespace {

template <class T>
using Vector = xsimd::batch<T, xsimd::best_arch>;

template <class T>
constexpr Index kWidth = Vector<T>::size;

// Two FMA units with a latency of four cycles need eight independent sums.
constexpr int kTileVectors = 8;

template <class T>
constexpr Index kLanes = kTileVectors * kWidth<T>;

// Six lines of two vectors, their two operands and a broadcast fill sixteen registers.
constexpr int kStripLines = 6;

template <class T>
[[gnu::always_inline]] inline Vector<T> load(const T* from) {
  return Vector<T>::load_unaligned(from);
}

}  // namespace
}  // namespace widemargin::simd
