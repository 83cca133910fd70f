#include "solver/solver.hpp"

#include <cmath>

#include "solver/audit.hpp"
#include "solver/knob.hpp"
#include "solver/newton.hpp"
#include "solver/round.hpp"

namespace widemargin {
namespace {

// The solver aims inside the tolerance, so that rounding seldom fails the audit.
constexpr double kAim = 0.85;
// Audits in a row that may fail without progress before a precision is given up.
constexpr int kStrikes = 3;
// Rounds in a row that may show nothing but rounding. Newton's method has no slow tail to wait for.
constexpr int kSmoPatience = 12;
constexpr int kNewtonPatience = 2;
// The exact finish aims for this share of the problem's scale, or for the noise if that is less.
constexpr double kExact = 1e-10;

class Solver {
 public:
  Solver(const Problem& problem, Point start, Engine& engine, const Options& options, Pool& pool);
  Summary run();

 private:
  enum class Ending { kReached, kSpent, kStuck, kNeedsDouble, kLimit };

  Status converge();
  bool finish_is_cheap() const;
  bool finish();
  Ending descend(ActiveSet& set, double allowance);
  Ending descend_within(ActiveSet& set, Indices kept, const Extremes& extremes, double allowance);
  Ending take_round(ActiveSet& set, const Extremes& extremes);
  double goal(const Extremes& extremes) const;
  void switch_to_double();
  void snap_to_bounds();
  bool within_tolerance() const;
  Summary summarise(Status status);

  Iterate iterate_;
  Rounds rounds_{iterate_};
  Audit audit_{iterate_};
  ActiveSet all_;
  std::optional<double> exact_goal_;
  double least_goal_ = 0;
  double best_violation_ = kInfinity;
  int idle_rounds_ = 0;
};

Solver::Solver(const Problem& problem, Point start, Engine& engine, const Options& options,
               Pool& pool)
    : iterate_(problem, engine, options, pool, std::move(start.multiplier)) {
  all_ = {others({}, problem.size()), std::move(start.residual), {}, problem.split};
  all_.room.resize(problem.size());
  for (Index v = 0; v < problem.size(); ++v) {
    all_.room[v] = room_of(iterate_.multiplier[v], problem.lower[v], problem.upper[v]);
  }
  iterate_.precision =
      precision_for(engine.traits(), iterate_.multiplier, options.tol * problem.scale.largest);
  const Move move = iterate_.from_zero();
  iterate_.record(move);
  if (all_.residual.empty()) {
    all_.residual = problem.target;
    iterate_.apply(move, all_, all_.variable);
  }
  // A margin of zero would ask for a violation of zero.
  least_goal_ = problem.scale.least == 0
                    ? iterate_.noise()
                    : 4 * unit_roundoff(Precision::kDouble) * iterate_.largest_target;
}

Summary Solver::run() {
  Status status = converge();
  if (status == Status::kConverged && finish_is_cheap() && finish()) status = Status::kOptimal;
  return summarise(status);
}

Status Solver::converge() {
  double best_audited = kInfinity;
  for (int strikes = 0;;) {
    const Ending ending = descend(all_, kInfinity);
    const bool single = iterate_.precision == Precision::kSingle;
    if (single && (ending == Ending::kNeedsDouble || ending == Ending::kStuck)) {
      switch_to_double();
      continue;
    }
    audit_.check(all_);
    if (within_tolerance()) return Status::kConverged;
    if (ending == Ending::kLimit) return *iterate_.limit();

    const double violation = all_.extremes().violation();
    strikes = violation < best_audited / 2 ? 0 : strikes + 1;
    best_audited = std::min(best_audited, violation);
    best_violation_ = kInfinity;
    if (strikes < kStrikes) continue;
    if (!single) return Status::kStalled;
    switch_to_double();
    strikes = 0;
  }
}

// Takes rounds on the set until it meets the goal or has spent its allowance of cycles.
Solver::Ending Solver::descend(ActiveSet& set, double allowance) {
  for (const double start = iterate_.cycles;;) {
    const Extremes extremes = set.extremes();
    if (!(extremes.violation() > goal(extremes))) return Ending::kReached;
    if (iterate_.limit()) return Ending::kLimit;
    const double left = allowance - (iterate_.cycles - start);
    if (left < 0) return Ending::kSpent;

    std::vector<Index> kept;
    if (iterate_.options.shrinking && set.size() > KNOB("K_ALL", 128))
      kept = set.promising(extremes, KNOB("K_REACH", 1));
    const bool shrinks = !kept.empty() && kept.size() < KNOB("K_SHRINK", 0.7) * set.size();
    const Ending ending =
        shrinks ? descend_within(set, kept, extremes, left) : take_round(set, extremes);
    if (ending != Ending::kReached && ending != Ending::kSpent) return ending;
  }
}

// Shrinking. The dropped variables catch up once, from the net change, so the kept ones get an
// allowance in proportion to that cost: a wrong guess then wastes only a fixed share of the work.
Solver::Ending Solver::descend_within(ActiveSet& set, Indices kept, const Extremes& extremes,
                                      double allowance) {
  ActiveSet inner = set.subset(kept);
  std::vector<double> before(kept.size());
  std::ranges::transform(inner.variable, before.begin(),
                         [&](Index v) { return iterate_.multiplier[v]; });
  const std::vector<Index> dropped = others(kept, set.size());
  const double catch_up =
      40.0 * set.size() +
      iterate_.engine.traits().cycles_of_product(
          dropped.size(), extremes.free + rounds_.intake(set, extremes), iterate_.precision);

  const Ending ending =
      descend(inner, std::min(KNOB("K_NEST", 1) * allowance, KNOB("K_ALLOW", 8) * catch_up));

  Move move;
  for (Index i = 0; i < inner.size(); ++i) {
    move.add(inner.variable[i], iterate_.multiplier[inner.variable[i]] - before[i]);
    set.residual[kept[i]] = inner.residual[i];
    set.room[kept[i]] = inner.room[i];
  }
  iterate_.apply(move, set, dropped);
  if (KNOB("K_TRACE", 0))
    fprintf(stderr, "  catch up %ld x %ld\n", dropped.size(), move.steps.size());
  // The kept set has the extremes, so it can be done without a move only if the goal depends on it.
  return move.steps.empty() && ending == Ending::kReached ? take_round(set, extremes) : ending;
}

Solver::Ending Solver::take_round(ActiveSet& set, const Extremes& extremes) {
  const double violation = extremes.violation(), target = goal(extremes);
  if (Progress* progress = iterate_.options.progress) progress->violation = violation;
  const Rounds::Result result = rounds_.run(set, extremes, target);
  if (iterate_.limit()) return Ending::kLimit;
  if (iterate_.precision == Precision::kSingle) {
    // Far from the goal, float32 has only to be right beside the violation.
    const double needed = std::max(target, violation / 100);
    const Precision precision =
        precision_for(iterate_.engine.traits(), iterate_.multiplier, needed);
    if (result.wants_newton || precision == Precision::kDouble) return Ending::kNeedsDouble;
  }
  const bool progress = violation < 0.9 * best_violation_ || result.slope > iterate_.noise();
  best_violation_ = std::min(best_violation_, violation);
  idle_rounds_ = progress ? 0 : idle_rounds_ + 1;
  const bool stuck = idle_rounds_ > (result.used_newton ? kNewtonPatience : kSmoPatience);
  return stuck || !result.moved ? Ending::kStuck : Ending::kReached;
}

double Solver::goal(const Extremes& extremes) const {
  return exact_goal_ ? *exact_goal_ : std::max(kAim * iterate_.tolerance(extremes), least_goal_);
}

void Solver::switch_to_double() {
  iterate_.precision = Precision::kDouble;
  audit_.recompute_all(all_);
  best_violation_ = kInfinity;
}

bool Solver::within_tolerance() const {
  const Extremes extremes = all_.extremes();
  return extremes.violation() <= iterate_.tolerance(extremes);
}

bool Solver::finish_is_cheap() const {
  const double allowance = iterate_.options.finish_cycles;
  if (allowance < 0 || iterate_.limit()) return false;
  const double free = all_.extremes().free, support = iterate_.from_zero().steps.size();
  const double price =
      2 * iterate_.engine.traits().cycles_of_product(all_.size(), support + free, std::nullopt) +
      2 * Newton::expected_cycles(free, free);
  return price <= allowance + iterate_.cycles / 10;
}

// Goes on to the optimum. If that fails, the point that met the tolerance stands.
bool Solver::finish() {
  const ActiveSet converged = all_;
  const std::vector<double> multiplier = iterate_.multiplier;
  const double tolerance = iterate_.tolerance(all_.extremes());
  const double scale = tolerance / iterate_.options.tol;
  switch_to_double();
  exact_goal_ = std::min({4 * iterate_.noise(), kExact * scale, tolerance});
  rounds_.finish_exactly();
  // A bound for indefinite kernels, where only SMO can go on.
  constexpr double kOverrun = 20, kLeastCycles = 1e8;
  descend(all_, kOverrun * iterate_.cycles + kLeastCycles);
  snap_to_bounds();
  audit_.recompute_all(all_);
  if (within_tolerance()) {
    return all_.extremes().violation() <= std::max(kExact * scale, 64 * iterate_.noise());
  }
  all_ = converged;
  iterate_.multiplier = multiplier;
  return false;
}

// A multiplier that only rounding keeps off its bound would count as free, and move the level.
void Solver::snap_to_bounds() {
  const Problem& problem = iterate_.problem;
  double largest = 0;
  for (double multiplier : iterate_.multiplier) largest = std::max(largest, std::abs(multiplier));
  const double dust =
      std::min(1e-12 * largest, 4 * *exact_goal_ / iterate_.engine.traits().magnitude);
  for (Index v = 0; v < problem.size(); ++v) {
    double& multiplier = iterate_.multiplier[v];
    const double nearest = multiplier - problem.lower[v] < problem.upper[v] - multiplier
                               ? problem.lower[v]
                               : problem.upper[v];
    if (std::abs(multiplier - nearest) < dust) multiplier = nearest;
    all_.room[v] = room_of(multiplier, problem.lower[v], problem.upper[v]);
  }
}

Summary Solver::summarise(Status status) {
  const Extremes extremes = all_.extremes();
  Summary summary{.point = {},
                  .status = status,
                  .iterations = iterate_.iterations,
                  .level = {extremes.middle(0), extremes.middle(1)},
                  .violation = extremes.violation(),
                  .tolerance = iterate_.tolerance(extremes),
                  .noise = iterate_.noise()};
  // One level is the mean over the free variables, as in LIBSVM. Two stay at their middles, which
  // keeps the violation of the merged groups within the tolerance as well.
  if (iterate_.problem.groups() == 1 && extremes.free > 0) {
    double offset = 0;
    for (Index v = 0; v < all_.size(); ++v) {
      if (all_.room[v] == kFree) offset += all_.residual[v] - summary.level[0];
    }
    summary.level[0] += offset / extremes.free;
  }
  summary.point = {std::move(iterate_.multiplier), std::move(all_.residual)};
  return summary;
}

}  // namespace

Precision precision_for(const Engine::Traits& traits, std::span<const double> multipliers,
                        double goal) {
  // Errors are seldom near their bound, and the audit corrects those that matter.
  constexpr double kAllowedShare = 4;
  double largest = 0;
  for (double multiplier : multipliers) largest = std::max(largest, std::abs(multiplier));
  const bool serves = std::isfinite(traits.single_error) && goal > 1e-12 && largest < 1e12 &&
                      traits.single_error * largest <= kAllowedShare * goal;
  return serves ? Precision::kSingle : Precision::kDouble;
}

Summary solve(const Problem& problem, Point start, Engine& engine, const Options& options,
              Pool& pool) {
  return Solver(problem, std::move(start), engine, options, pool).run();
}

}  // namespace widemargin
