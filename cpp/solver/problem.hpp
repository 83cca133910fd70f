#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "base/types.hpp"

namespace widemargin {

// The one quadratic programme that every formulation reduces to. In signed multipliers b:
//
//   minimise  b'Kb / 2 - target'b   subject to  lower <= b <= upper,
//
// with the sum over each group held at its starting value. With residual = target - Kb, a point is
// optimal when each group has a level that no variable with room to rise is above, and none with
// room to fall is below. The levels are the equality constraints' multipliers, and give the bias.
struct Problem {
  std::vector<Index> row;  // Each variable's row of the kernel matrix.
  std::vector<double> target;
  std::vector<double> lower;
  std::vector<double> upper;
  Index split = 0;     // The second group's first variable; size() if there is only one group.
  bool twins = false;  // Variables v and v + size() / 2 share a row.

  // `tol` is multiplied by the size of the solution's own margin, which is the level or half the
  // distance between two levels: clamped to [least, largest], but at least `share` of it.
  struct Scale {
    double least = 1;
    double largest = 1;
    double share = 0;
  } scale;

  Index size() const { return std::ssize(row); }
  int groups() const { return split < size() ? 2 : 1; }
  int group(Index variable) const { return variable >= split; }
};

// A feasible point. Its residual may be left empty.
struct Point {
  std::vector<double> multiplier;
  std::vector<double> residual;
};

// Shared with the caller, who may read it and ask for a stop at any time.
struct Progress {
  std::atomic<Index> iterations = 0;
  std::atomic<double> violation = kInfinity;
  std::atomic<bool> stop = false;
};

struct Options {
  double tol = 1e-3;
  bool shrinking = true;
  Index max_iterations = std::numeric_limits<Index>::max();
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  // The exact finish runs if it should cost no more than this plus a tenth of the fit. Negative
  // turns it off.
  double finish_cycles = 0;
  Progress* progress = nullptr;
};

enum class Status : std::int64_t {
  kOptimal,    // Exact to rounding.
  kConverged,  // Within the tolerance.
  kIterationLimit,
  kTimeLimit,
  kStopped,
  kStalled,   // Rounding stopped all progress short of the tolerance.
  kViolated,  // A check of a finished model failed.
};
inline constexpr std::array kStatusNames = {"optimal", "converged", "iteration_limit", "time_limit",
                                            "stopped", "stalled",   "violated"};

struct Summary {
  Point point;
  Status status = Status::kConverged;
  Index iterations = 0;
  std::array<double, 2> level = {};
  double violation = 0;
  double tolerance = 0;
  double noise = 0;  // About how much of a residual is float64 rounding.
};

}  // namespace widemargin
