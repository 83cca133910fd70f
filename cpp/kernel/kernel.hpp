#pragma once

#include "base/types.hpp"

namespace widemargin {

enum class Precision { kSingle, kDouble };

template <class T>
inline constexpr Precision kPrecisionOf = sizeof(T) == 4 ? Precision::kSingle : Precision::kDouble;

// Calls function(float{}) or function(double{}).
template <class Function>
decltype(auto) with_type(Precision precision, Function&& function) {
  return precision == Precision::kSingle ? function(float{}) : function(double{});
}

constexpr double unit_roundoff(Precision precision) {
  return precision == Precision::kSingle ? 0x1p-24 : 0x1p-53;
}

// float32 keeps its relative accuracy, with room for products, only within this range.
inline bool fits_single(double magnitude) { return magnitude > 1e-12 && magnitude < 1e12; }

// A kernel function. Rows are multiplied by scale() once, so that with p their product and h half
// of a row's product with itself, each kernel is a function of p alone or of p - h - h':
//
//   linear  p      poly  (p + coef0)^degree      sigmoid  tanh(p + coef0)
//   rbf, laplacian  2^(p - h - h'), with the dot product and the overlap as p
struct Kernel {
  enum Type { kLinear, kPoly, kRbf, kSigmoid, kLaplacian, kPrecomputed };

  Type type = kRbf;
  double gamma = 0;
  double coef0 = 0;
  int degree = 0;

  static Kernel named(const std::string& name, double gamma, double coef0, int degree);

  bool of_distance() const { return type == kRbf || type == kLaplacian; }
  double scale() const;

  // The largest |K| between two rows with these half norms.
  double magnitude(double half_norm, double other_half_norm) const;
  // The rounding error of such a value, where the product has this many terms.
  double error(Precision precision, double half_norm, double other_half_norm, double terms) const;
};

// Past this half norm, p - h - h' loses too many digits, and distances are taken directly.
constexpr double far_half_norm(Precision precision) {
  return precision == Precision::kSingle ? 64 : 4096;
}

// Bounds the rounding error of sum(weight * K) by this multiple of one value's error: the worst
// case, or four standard deviations of independent errors that are each at their worst.
double error_growth(std::span<const double> weights);

}  // namespace widemargin
