#include "svm/certificate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "svm/labels.hpp"

namespace widemargin {
namespace {

// How far rounding may leave a sum or a bound, relative to the multipliers.
constexpr double kSumRounding = 1e-9;
constexpr double kBoundRounding = 1e-12;

}  // namespace

// Each row has one constraint, or two in a regression: side * (value - edge) >= -slack, with a
// multiplier a = side * coefficient in [0, bound]. Its `excess` is the left-hand side.
Report certify(const Formulation& formulation, const Members& members, const Machine& machine,
               Status status, Index iterations, double tolerance, std::span<double> slack) {
  Report report{};
  report.iterations = iterations;
  report.intercept = machine.intercept;
  report.implied = machine.implied;
  report.tolerance = tolerance;
  const double unit_bound = formulation.bound(machine.implied);
  const double epsilon =
      formulation.type == Formulation::kNuSvr ? machine.implied : formulation.epsilon;

  double top = -kInfinity, bottom = kInfinity, outside = 0, largest = 0;
  double signed_sum = 0, sum = 0, all_weight = 0, loss = 0, linear = 0;
  for (Index i = 0; i < members.size(); ++i) {
    const double coefficient = machine.coefficient[i], value = machine.value[i];
    const double bound = unit_bound * members.weight[i];
    const auto constraint = [&](double side, double edge, double multiplier) {
      const double excess = side * (value - edge);
      const bool below_bound = multiplier < bound * (1 - kBoundRounding),
                 above_zero = multiplier > 0;
      if (below_bound) report.primal_feasibility = std::max(report.primal_feasibility, -excess);
      if (above_zero)
        report.complementary_slackness = std::max(report.complementary_slackness, excess);
      if (side > 0 ? below_bound : above_zero) top = std::max(top, edge - value);
      if (side > 0 ? above_zero : below_bound) bottom = std::min(bottom, edge - value);
      outside = std::max({outside, -multiplier, multiplier - bound});
      linear += multiplier * side * (edge - machine.intercept);
      if (excess < 0) {
        if (bound < kInfinity) loss -= bound * excess;
        if (!slack.empty()) slack[i] = -excess;
      }
    };
    if (formulation.regresses()) {
      constraint(1, members.y[i] - epsilon, std::max(coefficient, 0.0));
      constraint(-1, members.y[i] + epsilon, std::max(-coefficient, 0.0));
    } else if (formulation.classifies()) {
      constraint(members.y[i], members.y[i], members.y[i] * coefficient);
    } else {
      constraint(1, 0, coefficient);
    }
    report.squared_norm += coefficient * (value - machine.intercept);
    signed_sum += coefficient;
    sum += std::abs(coefficient);
    largest = std::max(largest, std::abs(coefficient));
    all_weight += members.weight[i];
  }

  const double nu_total = formulation.nu * all_weight * unit_bound;
  const double signed_total = formulation.type == Formulation::kOneClass ? nu_total : 0;
  double imbalance = std::abs(signed_sum - signed_total);
  if (formulation.type == Formulation::kNuSvc || formulation.type == Formulation::kNuSvr) {
    // A tube of no width leaves nu-SVR's sum an inequality.
    const bool may_fall_short = formulation.type == Formulation::kNuSvr && epsilon <= tolerance;
    imbalance = std::max(imbalance, may_fall_short ? sum - nu_total : std::abs(sum - nu_total));
  }
  report.stationarity = imbalance > 0 ? imbalance / std::max(sum, imbalance) : 0;
  report.dual_feasibility = outside > 0 ? outside / largest : 0;
  report.violation = std::max(top - bottom, 0.0);
  report.primal_objective = report.squared_norm / 2 + loss + machine.intercept * signed_total;
  report.dual_objective = linear + machine.intercept * signed_total - report.squared_norm / 2;
  report.duality_gap = report.primal_objective - report.dual_objective;

  const double worst =
      std::max({report.violation, report.primal_feasibility, report.complementary_slackness});
  const bool holds = worst <= tolerance && report.stationarity <= kSumRounding &&
                     report.dual_feasibility <= kBoundRounding && !std::isnan(report.duality_gap);
  const bool claimed = status == Status::kOptimal || status == Status::kConverged;
  report.status = static_cast<std::int64_t>(claimed && !holds ? Status::kViolated : status);
  return report;
}

void certify_model(std::span<const double> y, Index classes, const Formulation& formulation,
                   const SparseLines& coefficients, std::span<const double> values,
                   std::span<Report> reports, std::span<double> slacks) {
  check_labels(y, classes);
  require(formulation.classifies() == (classes > 0), "the formulation does not suit the labels");
  require(formulation.weights.size() == y.size(), "there must be one weight for each row");
  require(std::ssize(reports) == problem_count(classes),
          "there must be one report for each problem");
  coefficients.check(problem_count(classes), std::ssize(y));
  std::vector<Index> rows(y.size());
  std::iota(rows.begin(), rows.end(), 0);
  const Labels labels = sort_by_class(y, classes, rows);
  const Index columns = labels.table_columns();
  require(values.size() == y.size() * columns, "the decision values have the wrong shape");

  std::vector<double> coefficient_of(y.size());
  for (Index problem = 0; problem < std::ssize(reports); ++problem) {
    Report& report = reports[problem];
    require(report.status >= 0 && report.status < std::ssize(kStatusNames),
            "a status is out of range");
    const Indices support = coefficients.columns_of(problem);
    for (Index j = 0; j < std::ssize(support); ++j)
      coefficient_of[support[j]] = coefficients.values_of(problem)[j];
    Members members;
    Machine machine{{}, {}, report.intercept, report.implied};
    labels.for_items(labels.pair(problem), [&](Index item, double label, Index column) {
      const Index row = rows[item];
      if (formulation.weights[row] == 0) return;
      members.add(row * columns + column, label, formulation.weights[row]);
      machine.coefficient.push_back(std::exchange(coefficient_of[row], 0));
      machine.value.push_back(values[row * columns + column]);
    });
    std::vector<double> slack(members.size());
    report = certify(formulation, members, machine, static_cast<Status>(report.status),
                     report.iterations, report.tolerance, slack);
    for (Index i = 0; i < members.size(); ++i) slacks[members.row[i]] = slack[i];
    // What is left belongs to rows that have no place in this problem.
    for (Index row : support) {
      if (std::exchange(coefficient_of[row], 0) == 0) continue;
      report.dual_feasibility = std::max(report.dual_feasibility, 1.0);
      report.status = static_cast<std::int64_t>(Status::kViolated);
    }
  }
}

}  // namespace widemargin
