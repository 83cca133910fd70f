#pragma once

#include "kernel/engine.hpp"
#include "solver/problem.hpp"

namespace widemargin {

// Solves the programme from a feasible start. A summary that says kOptimal or kConverged meets its
// tolerance in float64, and has the same bits for any number of threads.
Summary solve(const Problem& problem, Point start, Engine& engine, const Options& options,
              Pool& pool);

// The fastest precision whose rounding allows progress towards `goal` with multipliers this large.
Precision precision_for(const Engine::Traits& traits, std::span<const double> multipliers,
                        double goal);

}  // namespace widemargin
