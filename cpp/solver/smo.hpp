#pragma once

#include "simd/dispatch.hpp"
#include "solver/subproblem.hpp"

namespace widemargin {

// Platt's sequential minimal optimisation on a subproblem, with second-order selection. Multipliers
// stay in float64. It keeps residuals of its own in T, in units of the starting violation.
template <class T>
class Smo {
 public:
  Smo(Subproblem& subproblem, double violation);

  // Takes at most `limit` steps, and returns how many. Fewer means that the goal was met.
  Index run(double goal, Index limit);

  static double step_cycles(Index size) { return 120 + 0.18 * sizeof(T) * size; }

 private:
  simd::Sweep<T> sweep(int group) const;
  void set_penalties(Index slot);
  T move(Index rising, Index falling, T least_curvature);

  Subproblem& subproblem_;
  const simd::Routines<T>& routines_ = simd::routines<T>();
  const double unit_;
  const Index size_;
  Buffer<T> arrays_;
  T* const residual_;
  T* const diagonal_;
  T* const penalties_;
};

}  // namespace widemargin
