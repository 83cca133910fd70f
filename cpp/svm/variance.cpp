#include "svm/variance.hpp"

#include <cmath>

namespace widemargin {
namespace {

// Moments about their own mean, merged by the rule of Chan, Golub and LeVeque: no offset cancels.
struct Moments {
  double weight = 0, mean = 0, squares = 0;

  void merge(const Moments& other) {
    if (other.weight == 0) return;
    const double share = other.weight / (weight + other.weight), shift = other.mean - mean;
    squares += other.squares + (shift * weight) * (shift * share);
    mean += shift * share;
    weight += other.weight;
  }
};

// Sums term(x) over a row in four chains, which hides the latency of addition.
template <class Term>
double sum_row(const Matrix& X, Index row, Term term) {
  double a = 0, b = 0, c = 0, d = 0;
  X.for_entries(row, [&](Index, double x) {
    a = std::exchange(b, std::exchange(c, std::exchange(d, a + term(x))));
  });
  return (a + b) + (c + d) + (X.columns - (X.start(row + 1) - X.start(row))) * term(0);
}

}  // namespace

double variance(const Matrix& X, std::span<const double> weights, Pool& pool) {
  require(std::ssize(weights) == X.rows, "there must be one weight for each row");
  const Index grain = grain_for(3 * X.stored_per_row() + 30);
  std::vector<Moments> parts(ceil_div(X.rows, grain));
  // Entries are taken relative to one of them, so that equal entries give exactly zero.
  double origin = 0;
  const Index first =
      std::ranges::find_if(weights, [](double weight) { return weight > 0; }) - weights.begin();
  if (first < X.rows && X.start(first + 1) - X.start(first) == X.columns) {
    X.for_entries(first, [&](Index, double x) { origin = std::isfinite(x) ? x : 0; });
  }
  pool.for_ranges(X.rows, grain, [&](Index begin, Index end) {
    Moments part;
    for (Index row = begin; row < end && X.columns > 0; ++row) {
      require(weights[row] >= 0 && weights[row] < kInfinity,
              "weights must be finite and not negative");
      const double mean = sum_row(X, row, [=](double x) { return x - origin; }) / X.columns;
      const double squares =
          sum_row(X, row, [=](double x) { return (x - origin - mean) * (x - origin - mean); });
      if (!std::isfinite(squares)) check_finite(X, row);
      part.merge({weights[row], mean, weights[row] * squares / X.columns});
    }
    parts[begin / grain] = part;
  });
  Moments all;
  for (const Moments& part : parts) all.merge(part);
  const double result = all.weight > 0 ? all.squares / all.weight : 0;
  require(std::isfinite(result), "the variance of X overflows float64: scale the features");
  return result;
}

}  // namespace widemargin
