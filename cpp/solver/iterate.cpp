#include "solver/iterate.hpp"

#include <cmath>
#include "solver/knob.hpp"

namespace widemargin {

double kernel_times(const Problem& problem, Engine& engine, Indices variables, const Move& move,
                    std::optional<Precision> precision, std::span<double> out, Pool& pool) {
  if (variables.empty() || move.variables.empty()) {
    std::ranges::fill(out, 0);
    return 0;
  }
  std::vector<Index> sources(move.variables.size()), targets, place;
  std::ranges::transform(move.variables, sources.begin(), [&](Index v) { return problem.row[v]; });
  std::vector<double> shared;
  if (problem.twins) {
    place.assign(problem.size() / 2, -1);
    for (Index v : variables) {
      Index& own = place[v < std::ssize(place) ? v : v - std::ssize(place)];
      if (own < 0) own = std::ssize(targets), targets.push_back(problem.row[v]);
    }
    shared.resize(targets.size());
  } else {
    targets.resize(variables.size());
    std::ranges::transform(variables, targets.begin(), [&](Index v) { return problem.row[v]; });
  }
  const std::span<double> sums = problem.twins ? shared : out;
  if (precision) {
    engine.product(targets, sources, move.steps, *precision, sums, pool);
  } else {
    engine.exact_product(targets, sources, move.steps, sums, pool);
  }
  for (Index i = 0; problem.twins && i < std::ssize(variables); ++i) {
    const Index v = variables[i];
    out[i] = shared[place[v < std::ssize(place) ? v : v - std::ssize(place)]];
  }
  return engine.traits().cycles_of_product(targets.size(), sources.size(), precision);
}

Iterate::Iterate(const Problem& programme, Engine& kernel, const Options& settings, Pool& threads,
                 std::vector<double> start)
    : problem(programme),
      engine(kernel),
      options(settings),
      pool(threads),
      multiplier(std::move(start)) {
  for (double target : problem.target) largest_target = std::max(largest_target, std::abs(target));
}

void Iterate::apply(const Move& move, ActiveSet& set, Indices positions) {
  std::vector<Index> variables(positions.size());
  std::ranges::transform(positions, variables.begin(), [&](Index k) { return set.variable[k]; });
  std::vector<double> change(positions.size());
  cycles += kernel_times(problem, engine, variables, move, precision, change, pool);
  for (Index i = 0; i < std::ssize(positions); ++i) set.residual[positions[i]] -= change[i];
}

void Iterate::recompute(ActiveSet& set, Indices positions) {
  std::vector<Index> variables(positions.size());
  std::ranges::transform(positions, variables.begin(), [&](Index k) { return set.variable[k]; });
  std::vector<double> value(positions.size());
  if (KNOB("K_TRACE", 0)) fprintf(stderr, "  recompute %ld\n", positions.size());
  cycles += kernel_times(problem, engine, variables, from_zero(), std::nullopt, value, pool);
  for (Index i = 0; i < std::ssize(positions); ++i) {
    require(std::isfinite(value[i]),
            "decision values overflow float64: scale the features, or lower C");
    set.residual[positions[i]] = problem.target[variables[i]] - value[i];
  }
}

void Iterate::record(const Move& move) {
  drift += engine.traits().error(precision) * error_growth(move.steps);
}

Move Iterate::from_zero() const {
  Move move;
  for (Index v = 0; v < problem.size(); ++v) move.add(v, multiplier[v]);
  return move;
}

double Iterate::tolerance(const Extremes& extremes) const {
  const double margin = problem.groups() == 2 ? (extremes.middle(1) - extremes.middle(0)) / 2
                                              : std::abs(extremes.middle(0));
  const auto [least, largest, share] = problem.scale;
  return options.tol * std::max(std::clamp(margin, least, largest), share * margin);
}

double Iterate::noise() const {
  const double terms = engine.traits().magnitude * error_growth(multiplier);
  return unit_roundoff(Precision::kDouble) * (terms + 4 * largest_target);
}

void Iterate::count_steps(Index steps) {
  iterations += steps;
  if (options.progress) options.progress->iterations += steps;
  pool.checkpoint();
}

std::optional<Status> Iterate::limit() const {
  if (iterations >= options.max_iterations) return Status::kIterationLimit;
  if (options.progress && options.progress->stop) return Status::kStopped;
  if (std::chrono::steady_clock::now() >= options.deadline) return Status::kTimeLimit;
  return std::nullopt;
}

}  // namespace widemargin
