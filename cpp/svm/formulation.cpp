// The five formulations of LIBSVM (Chang and Lin, 2011), and the hard margin, in the signed
// multipliers b of solver/problem.hpp. U is a row's bound, and W the sum of the weights.
//
//                 target        box                   each group's sum
//   C-SVC         y             y * [0, U]            0
//   nu-SVC        0             y * [0, weight]       by class: +-nu W / 2
//   hard margin   0             y * [0, inf]          by class: +-1
//   one class     0             [0, weight]           nu W
//   epsilon-SVR   y -+ epsilon  twins, +-[0, U]       0
//   nu-SVR        y             twins, +-[0, U]       by sign: +-C nu W / 2
#include "svm/formulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace widemargin {
namespace {

// nu-SVC's tolerance is absolute, as in LIBSVM, until it is this much tighter than the model needs.
constexpr double kTightestShare = 1e-3;
// A one-class level can be zero, so the tolerance follows it only down to this share of its range.
constexpr double kLeastLevelShare = 1e-6;

void add_variable(Problem& problem, Index row, double target, double signed_bound) {
  problem.row.push_back(row);
  problem.target.push_back(target);
  problem.lower.push_back(std::min(signed_bound, 0.0));
  problem.upper.push_back(std::max(signed_bound, 0.0));
}

void reduce_classification(const Formulation& formulation, const Members& members, Reduction& out) {
  Problem& problem = out.problem;
  const Index positives = std::ranges::count(members.y, 1.0);
  require(positives > 0 && positives < members.size(), "a class has no row of positive weight");
  const double bound = formulation.type == Formulation::kNuSvc ? 1 : formulation.C;
  std::array<double, 2> class_weight = {};
  for (Index i = 0; i < members.size(); ++i) {
    add_variable(problem, members.row[i], formulation.by_hulls() ? 0 : members.y[i],
                 members.y[i] * bound * members.weight[i]);
    class_weight[i >= positives] += members.weight[i];
  }
  problem.split = formulation.by_hulls() ? positives : members.size();
  if (formulation.type == Formulation::kNuSvc) {
    const double half = formulation.nu * (class_weight[0] + class_weight[1]) / 2;
    const double lighter = std::min(class_weight[0], class_weight[1]);
    require(half <= lighter * (1 + 1e-9), "the specified nu is infeasible");
    out.total = {std::min(half, lighter), -std::min(half, lighter)};
    problem.scale = {0, 1, kTightestShare};
  } else if (formulation.by_hulls()) {
    out.total = {1, -1};
    problem.scale = {0, kInfinity, 1};
  }
}

void reduce_regression(const Formulation& formulation, const Members& members, double all_weight,
                       Reduction& out) {
  Problem& problem = out.problem;
  std::vector<double> sorted = members.y;
  const auto median = [&] {
    std::ranges::nth_element(sorted, sorted.begin() + sorted.size() / 2);
    return sorted[sorted.size() / 2];
  };
  out.target_offset = median();
  // A robust spread of the targets: twice the median deviation, or the largest where that is zero.
  for (double& y : sorted) y = std::abs(y - out.target_offset);
  double spread = 2 * median();
  if (spread == 0) spread = std::ranges::max(sorted);
  require(std::isfinite(std::ranges::max(sorted)), "the targets' range overflows float64");
  const double scale = spread > 0 ? std::min(1.0, spread) : 1;
  problem.scale = {scale, scale, 0};

  const bool by_nu = formulation.type == Formulation::kNuSvr;
  for (double sign : {1, -1}) {
    for (Index i = 0; i < members.size(); ++i) {
      const double target =
          members.y[i] - out.target_offset - (by_nu ? 0 : sign * formulation.epsilon);
      add_variable(problem, members.row[i], target, sign * formulation.C * members.weight[i]);
    }
  }
  problem.twins = true;
  problem.split = by_nu ? members.size() : problem.size();
  const double half = by_nu ? formulation.C * formulation.nu * all_weight / 2 : 0;
  out.total = {half, -half};
}

[[noreturn]] void throw_zero_margin(const Reduction& reduction, const Point& point) {
  ZeroMargin error;
  for (Index v = 0; v < reduction.problem.size(); ++v) {
    if (point.multiplier[v] == 0) continue;
    error.rows.push_back(reduction.problem.row[v]);
    error.weights.push_back(std::abs(point.multiplier[v]) / reduction.total[0]);
  }
  throw error;
}

}  // namespace

Formulation Formulation::named(const std::string& name, std::vector<double> weights, double C,
                               double nu, double epsilon) {
  constexpr std::array kNames = {"c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"};
  const auto found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw std::invalid_argument("there is no formulation named " + name);
  Formulation result{static_cast<Type>(found - kNames.begin()), std::move(weights), C, nu, epsilon};
  if (result.type == kNuSvc || result.type == kOneClass) result.C = 1;
  require(result.C > 0, "C must be positive");
  require(!result.regresses() || C < kInfinity, "C must be finite for regression");
  require(result.type == kCSvc || result.type == kEpsilonSvr || (nu > 0 && nu <= 1),
          "nu must be in (0, 1]");
  require(result.type != kEpsilonSvr || (epsilon >= 0 && epsilon < kInfinity),
          "epsilon must be finite and not negative");
  double sum = 0;
  for (double weight : result.weights) {
    require(weight >= 0, "weights must not be negative or NaN");
    sum += weight;
  }
  require(std::isfinite(result.by_hulls() ? sum : sum * result.C),
          "C times the weights overflows float64");
  return result;
}

Reduction reduce(const Formulation& formulation, const Members& members, double magnitude) {
  require(members.size() > 0, "no row has a positive weight");
  const double all_weight = std::accumulate(members.weight.begin(), members.weight.end(), 0.0);
  Reduction out;
  Problem& problem = out.problem;
  const Index variables = members.size() * (formulation.regresses() ? 2 : 1);
  problem.row.reserve(variables);
  for (auto* values : {&problem.target, &problem.lower, &problem.upper}) values->reserve(variables);
  if (formulation.classifies()) {
    reduce_classification(formulation, members, out);
  } else if (formulation.regresses()) {
    reduce_regression(formulation, members, all_weight, out);
  } else {
    for (Index i = 0; i < members.size(); ++i)
      add_variable(problem, members.row[i], 0, members.weight[i]);
    problem.split = members.size();
    out.total[0] = formulation.nu * all_weight;
    problem.scale = {std::min(1.0, kLeastLevelShare * out.total[0] * magnitude), 1, 0};
  }
  return out;
}

Machine interpret(const Formulation& formulation, const Reduction& reduction, Summary& summary) {
  const Problem& problem = reduction.problem;
  const Point& point = summary.point;
  const bool two_levels = problem.groups() == 2;
  const double level = two_levels ? (summary.level[0] + summary.level[1]) / 2 : summary.level[0];
  const double half_width = (summary.level[1] - summary.level[0]) / 2;
  const Index count = problem.twins ? problem.size() / 2 : problem.size();

  Machine machine;
  double factor = 1;
  if (formulation.by_hulls()) {
    const bool finished =
        summary.status < Status::kIterationLimit || summary.status == Status::kStalled;
    // A margin this near the rounding cannot be told from none.
    constexpr double kLeastMargin = 16;
    if (finished &&
        !(half_width > kLeastMargin * summary.noise && half_width > summary.violation)) {
      throw_zero_margin(reduction, point);
    }
    // A fit that was cut short may have no margin yet. Half the distance between the values at the
    // two hulls' points is then the estimate.
    double squared_norm = 0;
    for (Index v = 0; v < count; ++v) squared_norm -= point.multiplier[v] * point.residual[v];
    const double width =
        half_width > summary.noise ? half_width : squared_norm / (2 * reduction.total[0]);
    factor = width > 0 ? 1 / width : 1;
    summary.tolerance *= factor;
    if (formulation.type == Formulation::kNuSvc) machine.implied = factor;
  } else if (formulation.type == Formulation::kNuSvr) {
    machine.implied = std::max(-half_width, 0.0);
  }
  machine.intercept = level * factor + reduction.target_offset;
  machine.coefficient.resize(count);
  machine.value.resize(count);
  for (Index i = 0; i < count; ++i) {
    machine.coefficient[i] =
        factor * point.multiplier[i] + (problem.twins ? point.multiplier[count + i] : 0);
    machine.value[i] =
        (problem.target[i] - (point.residual[i] - level)) * factor + reduction.target_offset;
  }
  return machine;
}

}  // namespace widemargin
