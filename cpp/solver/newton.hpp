#pragma once

#include "solver/cholesky.hpp"
#include "solver/subproblem.hpp"

namespace widemargin {

// A primal active-set method on a subproblem with a float64 block, after Scheinberg (2006). It
// takes Newton steps on the free variables, drops one that meets its bound, and frees the worst
// violator once the rest are level. Conditioning does not slow it, and its answer is exact.
//
// It factors K + shift * (same group) + ridge. The shift changes nothing along feasible steps, but
// makes up for the rank that the equality constraints supply. The ridge is at rounding level: it
// turns a direction without curvature into a long step, which a bound then cuts short.
class Newton {
 public:
  enum class Outcome { kMoved, kDone, kIndefinite };

  Newton(Subproblem& subproblem, Pool& pool);

  // Takes one step, unless the goal is met or rounding prevents progress.
  Outcome step(double goal);

  // About what it has spent, and what a whole solve would cost.
  double cycles() const { return cycles_; }
  static double expected_cycles(double free, double size);

 private:
  double entry(Index a, Index b) const;
  bool factor();
  bool release(Index slot);
  Outcome release_violators(double goal);
  void find_direction();
  void take_step();

  Subproblem& sub_;
  Pool& pool_;
  double shift_ = 0;
  double ridge_;
  Cholesky factor_;
  bool factored_ = false;
  std::vector<Index> free_;
  std::vector<std::uint8_t> is_free_;
  std::vector<double> direction_, change_;
  bool blocked_ = false;
  double last_spread_ = kInfinity;
  Index idle_steps_ = 0;
  double cycles_ = 0;
};

}  // namespace widemargin
