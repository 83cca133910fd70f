#pragma once

#include "kernel/engine.hpp"
#include "svm/formulation.hpp"

namespace widemargin {

// An earlier model of the same rows, perhaps with other weights or another C.
struct Earlier {
  std::vector<double> coefficient;  // For each member.
  std::vector<double> sum;          // Each member's decision value less the intercept, if known.
  std::vector<Index> lost_rows;     // Support vectors that are no longer members.
  std::vector<double> lost_coefficients;
};

// A feasible point with few multipliers off zero.
Point cold_start(const Reduction& reduction);

// A feasible point near the earlier model's.
Point warm_start(const Reduction& reduction, const Earlier& earlier, Engine& engine, double tol,
                 Pool& pool);

}  // namespace widemargin
