#pragma once

#include "solver/iterate.hpp"
#include "solver/subproblem.hpp"

namespace widemargin {

// One round of decomposition: pick a working set, improve it alone, and update the residuals.
class Rounds {
 public:
  struct Result {
    bool moved = false;
    // The objective's gain for each unit that the multipliers moved. Like a residual, it means
    // nothing below the noise.
    double slope = 0;
    // SMO is crawling, and Newton's method would be cheaper.
    bool wants_newton = false;
    bool used_newton = false;
  };

  explicit Rounds(Iterate& iterate);

  Result run(ActiveSet& set, const Extremes& extremes, double goal);

  // From now on, go straight to the optimum of each working set.
  void finish_exactly() { finishing_ = true; }

  // How many violators a working set takes in.
  Index intake(const ActiveSet& set, const Extremes& extremes) const;

 private:
  std::vector<Index> choose(const ActiveSet& set, const Extremes& extremes);
  template <class T>
  void improve(Subproblem& subproblem, double violation, double goal, Result& result);
  bool improve_by_newton(Subproblem& subproblem, double goal);
  template <class T>
  void update_members(ActiveSet& set, Indices members, const Move& move);

  Iterate& iterate_;
  Block block_;
  std::vector<Index> entered_;  // The round in which each variable last joined a working set.
  Index round_ = 0;
  Index support_ = 0;
  bool finishing_ = false;
  bool indefinite_ = false;
};

}  // namespace widemargin
