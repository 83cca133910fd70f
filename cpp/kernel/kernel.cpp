#include "kernel/kernel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace widemargin {

Kernel Kernel::named(const std::string& name, double gamma, double coef0, int degree) {
  constexpr std::array kNames = {"linear", "poly", "rbf", "sigmoid", "laplacian", "precomputed"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw std::invalid_argument("there is no kernel named " + name);
  require(gamma >= 0 && std::isfinite(gamma), "gamma must be finite and not negative");
  require(std::isfinite(coef0), "coef0 must be finite");
  require(degree >= 0, "degree must not be negative");
  return {static_cast<Type>(found - kNames.begin()), gamma, coef0, degree};
}

double Kernel::scale() const {
  switch (type) {
    case kRbf:
      return std::sqrt(gamma) * std::sqrt(2 * std::numbers::log2e);
    case kLaplacian:
      return gamma * 2 * std::numbers::log2e;
    case kPoly:
    case kSigmoid:
      return std::sqrt(gamma);
    default:
      return 1;
  }
}

double Kernel::magnitude(double half_norm, double other_half_norm) const {
  const double product = 2 * std::sqrt(half_norm) * std::sqrt(other_half_norm);
  switch (type) {
    case kLinear:
      return product;
    case kPoly:
      return std::pow(product + std::abs(coef0), degree);
    case kSigmoid:
      return std::tanh(product + std::abs(coef0));
    default:
      return 1;
  }
}

double Kernel::error(Precision precision, double half_norm, double other_half_norm,
                     double terms) const {
  // In units of roundoff: the operands' rounding, and a random walk along the sum.
  const double of_product = 2 + std::sqrt(terms) / 2;
  constexpr double kOfFunction = 4;
  const bool in_range = of_distance() || fits_single(magnitude(half_norm, other_half_norm));
  if (precision == Precision::kSingle && !in_range) return kInfinity;
  double units = 0;
  if (of_distance()) {
    const double far = far_half_norm(precision);
    units = kOfFunction + of_product * (std::min(half_norm, far) + std::min(other_half_norm, far));
  } else if (type == kSigmoid) {
    const double product = 2 * std::sqrt(half_norm) * std::sqrt(other_half_norm);
    units = kOfFunction * magnitude(half_norm, other_half_norm) + of_product * product;
  } else {
    const double factors = type == kPoly ? degree : 1;
    units = (kOfFunction + factors * of_product) * magnitude(half_norm, other_half_norm);
  }
  return unit_roundoff(precision) * units;
}

double error_growth(std::span<const double> weights) {
  double sum = 0, squares = 0;
  for (double weight : weights) {
    sum += std::abs(weight);
    squares += weight * weight;
  }
  return std::isnormal(squares) ? std::min(sum, 4 * std::sqrt(squares)) : sum;
}

}  // namespace widemargin
