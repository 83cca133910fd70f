#include "svm/start.hpp"

#include <cmath>

#include "base/exact_sum.hpp"
#include "solver/active_set.hpp"
#include "solver/solver.hpp"

namespace widemargin {
namespace {

// Numbers that agree this closely differ by rounding alone.
constexpr double kSame = 1e-12;

// Brings each group's sum to its total, filling free variables first and each as far as it goes.
void meet_totals(const Reduction& reduction, std::vector<double>& multiplier) {
  const Problem& problem = reduction.problem;
  for (int group = 0; group < problem.groups(); ++group) {
    const Index begin = group == 0 ? 0 : problem.split,
                end = group == 0 ? problem.split : problem.size();
    ExactSum missing{reduction.total[group]};
    double size = std::abs(reduction.total[group]);
    for (Index v = begin; v < end; ++v) {
      if (multiplier[v] != 0)
        missing.add(-multiplier[v]), size = std::max(size, std::abs(multiplier[v]));
    }
    const double dust = 4 * unit_roundoff(Precision::kDouble) * size;
    for (bool only_free : {true, false}) {
      for (Index v = begin; v < end && std::abs(missing.value()) > dust; ++v) {
        if (only_free && room_of(multiplier[v], problem.lower[v], problem.upper[v]) != kFree)
          continue;
        const double wanted = multiplier[v] + missing.value();
        const double bound = missing.value() > 0 ? problem.upper[v] : problem.lower[v];
        missing.add(multiplier[v]);
        multiplier[v] = std::abs(wanted - bound) <= dust
                            ? bound
                            : std::clamp(wanted, problem.lower[v], problem.upper[v]);
        missing.add(-multiplier[v]);
      }
    }
  }
}

// The factor that keeps bounded support vectors at their bounds when C changes (DeCoste and
// Wagstaff, 2000). They show as many equal ratios of multiplier to bound.
double carry_factor(const Reduction& reduction, const std::vector<double>& multiplier) {
  const Problem& problem = reduction.problem;
  std::vector<double> ratios;
  double first_sum = 0;
  for (Index v = 0; v < problem.size(); ++v) {
    if (multiplier[v] != 0)
      ratios.push_back(std::abs(multiplier[v]) / (problem.upper[v] - problem.lower[v]));
    if (v < problem.split) first_sum += multiplier[v];
  }
  std::ranges::sort(ratios);
  Index most = 0;
  double common = 0;
  for (Index first = 0, last = 0; first < std::ssize(ratios); first = last) {
    while (last < std::ssize(ratios) && ratios[last] <= ratios[first] * (1 + kSame)) ++last;
    if (last - first >= most) most = last - first, common = ratios[first];
  }
  // With few at the bound, the solution hardly depends on it.
  constexpr double kLeastShare = 0.1;
  double factor = std::min(1.0, 1 / common);
  if (common > 0 && most >= std::max(3.0, kLeastShare * ratios.size())) {
    factor = 1 / common;
  } else if (reduction.total[0] > 0) {
    factor = reduction.total[0] / first_sum;
  }
  return factor > 0 && std::isfinite(factor) && std::abs(factor - 1) > kSame ? factor : 1;
}

}  // namespace

Point cold_start(const Reduction& reduction) {
  Point point{std::vector<double>(reduction.problem.size()), {}};
  meet_totals(reduction, point.multiplier);
  return point;
}

Point warm_start(const Reduction& reduction, const Earlier& earlier, Engine& engine, double tol,
                 Pool& pool) {
  const Problem& problem = reduction.problem;
  const Index members = std::ssize(earlier.coefficient);
  Point point{std::vector<double>(problem.size()), {}};
  std::vector<double>& multiplier = point.multiplier;
  for (Index v = 0; v < problem.size(); ++v) {
    const double coefficient = earlier.coefficient[v < members ? v : v - members];
    multiplier[v] = problem.upper[v] > 0 ? std::max(coefficient, 0.0) : std::min(coefficient, 0.0);
  }
  const double factor = carry_factor(reduction, multiplier);
  for (Index v = 0; v < problem.size(); ++v) {
    const double bound = problem.upper[v] + problem.lower[v];
    multiplier[v] *= factor;
    if (std::abs(multiplier[v]) >= std::abs(bound) * (1 - kSame)) multiplier[v] = bound;
  }
  meet_totals(reduction, multiplier);
  if (earlier.sum.empty() || engine.traits().explicit_weights) return point;

  // The residuals follow from the earlier values and what has changed.
  std::vector<Index> sources = earlier.lost_rows;
  std::vector<double> steps = earlier.lost_coefficients;
  for (double& step : steps) step *= -factor;
  for (Index i = 0; i < members; ++i) {
    const double now = multiplier[i] + (problem.twins ? multiplier[members + i] : 0);
    const double step = now - factor * earlier.coefficient[i];
    if (std::abs(step) > 4 * unit_roundoff(Precision::kDouble) * std::abs(now)) {
      sources.push_back(problem.row[i]);
      steps.push_back(step);
    }
  }
  const Precision precision =
      precision_for(engine.traits(), multiplier, tol * problem.scale.largest);
  // The earlier values may have come from float32, which would not do here.
  if (precision == Precision::kDouble) return point;
  std::vector<double> change(members);
  engine.product(Indices(problem.row).first(members), sources, steps, precision, change, pool);
  point.residual.resize(problem.size());
  for (Index v = 0; v < problem.size(); ++v) {
    const Index i = v < members ? v : v - members;
    point.residual[v] = problem.target[v] - (factor * earlier.sum[i] + change[i]);
  }
  return point;
}

}  // namespace widemargin
