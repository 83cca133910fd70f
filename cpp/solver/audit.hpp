#pragma once

#include "solver/iterate.hpp"

namespace widemargin {

// Makes the stopping test hold in float64 without recomputing everything. It keeps a bound on each
// residual's rounding, and recomputes those that are within their bound of failing the test.
class Audit {
 public:
  explicit Audit(Iterate& iterate) : iterate_(iterate), error_(iterate.problem.size()) {}

  // After this, a violation within the tolerance in `all` is within it in float64.
  void check(ActiveSet& all);
  void recompute_all(ActiveSet& all);

 private:
  std::vector<Index> doubtful(const ActiveSet& all, double drift) const;
  void absorb_drift(ActiveSet& all);
  void recompute(ActiveSet& all, Indices positions);

  Iterate& iterate_;
  std::vector<double> error_;
};

}  // namespace widemargin
