// From products to kernel values.
#pragma once

#include "simd/vector.hpp"

namespace widemargin::simd {
namespace {

// 2^x = 1 + x * p(x) on [-1/2, 1/2], to 9e-8 and 2e-17. Arguments are cut off at `lowest`, where
// the value is negligible and its products are not yet subnormal, which is slow.
template <class T>
struct Exp2;
template <>
struct Exp2<float> {
  using Bits = std::uint32_t;
  static constexpr int mantissa = 23;
  static constexpr float lowest = -80;
  static constexpr float p[] = {0.6931470036506653f, 0.24022242426872253f, 0.05550733953714371f,
                                0.009671509265899658f, 0.0013264698209241033f};
};
template <>
struct Exp2<double> {
  using Bits = std::uint64_t;
  static constexpr int mantissa = 52;
  static constexpr double lowest = -700;
  static constexpr double p[] = {
      0.6931471805599453,     0.24022650695910097,   0.0555041086648216,    0.009618129107606888,
      0.0013333558146416936,  0.0001540353044173605, 1.525273382983615e-05, 1.321544258792168e-06,
      1.0178062445829852e-07, 7.07258594927111e-09,  4.4549606010172113e-10};
};

// xsimd::exp2 also handles overflow and NaN, and takes about twice as long. The vectors advance in
// step, since each alone is one long chain of dependent operations.
template <class T, int count>
[[gnu::always_inline]] inline void exp2(Vector<T> (&x)[count]) {
  using Table = Exp2<T>;
  using Bits = typename Table::Bits;
  constexpr int terms = sizeof(Table::p) / sizeof(T);
  // Adding this leaves the nearest integer in the low bits.
  const Vector<T> shifter(static_cast<T>(Bits{3} << (Table::mantissa - 1)));
  Vector<T> shifted[count], sum[count];
  WIDEMARGIN_UNROLL
  for (int i = 0; i < count; ++i) {
    x[i] = xsimd::max(x[i], Vector<T>(Table::lowest));
    shifted[i] = x[i] + shifter;
    x[i] -= shifted[i] - shifter;
    sum[i] = Vector<T>(Table::p[terms - 1]);
  }
  WIDEMARGIN_UNROLL
  for (int term = terms - 2; term >= -1; --term) {
    const Vector<T> coefficient(term >= 0 ? Table::p[term] : T{1});
    WIDEMARGIN_UNROLL
    for (int i = 0; i < count; ++i) sum[i] = xsimd::fma(sum[i], x[i], coefficient);
  }
  WIDEMARGIN_UNROLL
  for (int i = 0; i < count; ++i) {
    const auto exponent = xsimd::bitwise_cast<Bits>(shifted[i]) << Table::mantissa;
    x[i] = xsimd::bitwise_cast<T>(xsimd::bitwise_cast<Bits>(sum[i]) + exponent);
  }
}

template <class T, int count>
[[gnu::always_inline]] inline void exponential_of(const Tile<T>& tile, Index lane,
                                                  const T* lane_half_norms) {
  const Row<T>* const sources = tile.sources;
  T* line = tile.values + lane;
  for (Index s = 0, lines = tile.count; s < lines; ++s, line += kLanes<T>) {
    const Vector<T> half_norm(sources[s].half_norm);
    Vector<T> x[count];
    WIDEMARGIN_UNROLL
    for (int i = 0; i < count; ++i) {
      x[i] =
          load(line + i * kWidth<T>) - (half_norm + load(lane_half_norms + lane + i * kWidth<T>));
    }
    exp2<T>(x);
    WIDEMARGIN_UNROLL
    for (int i = 0; i < count; ++i) x[i].store_aligned(line + i * kWidth<T>);
  }
}

template <class T>
void exponential(const Tile<T>& tile, const T* lane_half_norms) {
  Index lane = 0;
  for (; lane + 2 * kWidth<T> < tile.lanes; lane += 4 * kWidth<T>) {
    exponential_of<T, 4>(tile, lane, lane_half_norms);
  }
  if (lane + kWidth<T> < tile.lanes) {
    exponential_of<T, 2>(tile, lane, lane_half_norms);
  } else if (lane < tile.lanes) {
    exponential_of<T, 1>(tile, lane, lane_half_norms);
  }
}

template <class T, class Function>
[[gnu::always_inline]] inline void map_tile(const Tile<T> tile, Function function) {
  for (Index s = 0; s < tile.count; ++s) {
    T* line = tile.values + s * kLanes<T>;
    for (Index k = 0; k < tile.lanes; k += kWidth<T>)
      function(load(line + k)).store_aligned(line + k);
  }
}

template <class T>
void power(const Tile<T>& tile, T shift, int degree) {
  if (degree == 2 || degree == 3) {
    return map_tile(tile, [=](Vector<T> x) {
      x += shift;
      return degree == 2 ? x * x : x * x * x;
    });
  }
  map_tile(tile, [=](Vector<T> x) { return xsimd::pow(x + shift, degree); });
}

template <class T>
void hyperbolic_tangent(const Tile<T>& tile, T shift) {
  map_tile(tile, [=](Vector<T> x) { return xsimd::tanh(x + shift); });
}

}  // namespace
}  // namespace widemargin::simd
