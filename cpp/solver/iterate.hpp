#pragma once

#include "kernel/engine.hpp"
#include "solver/active_set.hpp"

namespace widemargin {

// A change in some of the multipliers.
struct Move {
  std::vector<Index> variables;
  std::vector<double> steps;

  void add(Index variable, double step) {
    if (step == 0) return;
    variables.push_back(variable);
    steps.push_back(step);
  }
};

// out[i] = (K * move)[variables[i]], with a row that twins share computed once. Returns its cycles.
// No precision means the engine's exact product.
double kernel_times(const Problem& problem, Engine& engine, Indices variables, const Move& move,
                    std::optional<Precision> precision, std::span<double> out, Pool& pool);

// The solver's current point, and what it has spent to get there.
struct Iterate {
  Iterate(const Problem& programme, Engine& kernel, const Options& settings, Pool& threads,
          std::vector<double> start);

  // Brings the residuals at these positions up to date with a move.
  void apply(const Move& move, ActiveSet& set, Indices positions);
  // Computes them afresh from the multipliers, in float64.
  void recompute(ActiveSet& set, Indices positions);
  // Notes the rounding that a move leaves in the residuals.
  void record(const Move& move);
  Move from_zero() const;

  // What the violation has to meet.
  double tolerance(const Extremes& extremes) const;
  // About how much of a float64 residual is rounding.
  double noise() const;

  void count_steps(Index steps);
  // Why the solver must stop now, if it must.
  std::optional<Status> limit() const;

  const Problem& problem;
  Engine& engine;
  const Options& options;
  Pool& pool;

  std::vector<double> multiplier;
  Precision precision = Precision::kSingle;
  Index iterations = 0;
  // Counted, not timed, so that every choice that depends on it repeats.
  double cycles = 0;
  // A bound on the rounding that residuals have gathered since it was last reset.
  double drift = 0;
  double largest_target = 0;
};

}  // namespace widemargin
