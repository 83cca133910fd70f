#pragma once

#include "base/matrix.hpp"
#include "svm/formulation.hpp"

namespace widemargin {

// What is known of one problem's solution, in the fitted model's units. The nu formulations are
// described as the C or epsilon problem that has the same solution.
struct Report {
  std::int64_t status;
  std::int64_t iterations;
  double intercept;
  double implied;
  double squared_norm;
  double primal_objective;
  double dual_objective;
  double duality_gap;
  double stationarity;
  double primal_feasibility;
  double dual_feasibility;
  double complementary_slackness;
  double violation;
  double tolerance;
};

// Checks the KKT conditions from decision values alone. A claim of convergence that does not hold
// becomes kViolated. Each member's slack goes to `slack`, unless that is empty.
Report certify(const Formulation& formulation, const Members& members, const Machine& machine,
               Status status, Index iterations, double tolerance, std::span<double> slack = {});

// The same for a whole model. `values` and `slacks` are own-problem tables of the caller's rows.
void certify_model(std::span<const double> y, Index classes, const Formulation& formulation,
                   const SparseLines& coefficients, std::span<const double> values,
                   std::span<Report> reports, std::span<double> slacks);

}  // namespace widemargin
