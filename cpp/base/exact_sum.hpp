#pragma once

#include <cmath>

namespace widemargin {

// A sum with about twice the digits of a double (Ogita, Rump and Oishi's Sum2 and Dot2).
struct ExactSum {
  double high = 0;
  double low = 0;

  void add(double term) {
    const double sum = high + term;
    const double absorbed = sum - high;
    low += (high - (sum - absorbed)) + (term - absorbed);
    high = sum;
  }
  void add_product(double a, double b) {
    const double product = a * b;
    add(product);
    low += std::fma(a, b, -product);
  }
  double value() const { return high + low; }
};

}  // namespace widemargin
