#include "solver/round.hpp"

#include <cmath>
#include <numeric>

#include "kernel/combine.hpp"
#include "solver/knob.hpp"
#include "solver/newton.hpp"
#include "solver/smo.hpp"

namespace widemargin {

Rounds::Rounds(Iterate& iterate)
    : iterate_(iterate), block_(iterate.problem), entered_(iterate.problem.size()) {
  for (double multiplier : iterate.multiplier) support_ += multiplier != 0;
}

Index Rounds::intake(const ActiveSet& set, const Extremes&) const {
  const double wanted =
      std::max(KNOB("K_SQRT", 1) * std::sqrt(set.size()), KNOB("K_SV", 0.25) * support_);
  return static_cast<Index>(std::clamp(wanted, KNOB("K_MIN", 32), KNOB("K_MAX", 512)));
}

std::vector<Index> Rounds::choose(const ActiveSet& set, const Extremes& extremes) {
  const Index fresh = intake(set, extremes);
  std::vector<Index> members;
  if (set.size() <= std::max<Index>(extremes.free + fresh, KNOB("K_ALL", 128))) {
    if (set.size() <= KNOB("K_KEEP", 1536) + fresh) {
      members.resize(set.size());
      std::iota(members.begin(), members.end(), 0);
      return members;
    }
  }
  members.reserve(extremes.free + fresh + 4);
  for (Index k = 0; k < set.size(); ++k) {
    if (set.room[k] == kFree) members.push_back(k);
  }
  if (const Index most = KNOB("K_KEEP", 1536); std::ssize(members) > most) {
    std::ranges::nth_element(members, members.begin() + most, std::greater{},
                             [&](Index k) { return entered_[set.variable[k]]; });
    members.resize(most);
  }
  std::vector<std::uint8_t> taken(set.size());
  for (Index k : members) taken[k] = true;
  ++round_;
  for (Index k : set.violators(extremes, fresh, taken)) {
    if (!std::exchange(taken[k], true)) members.push_back(k), entered_[set.variable[k]] = round_;
  }
  std::ranges::sort(members);
  return members;
}

bool Rounds::improve_by_newton(Subproblem& subproblem, double goal) {
  Newton newton(subproblem, iterate_.pool);
  // Enough for every variable to cross its box several times.
  const Index most_steps = 20 * subproblem.size();
  Newton::Outcome outcome = Newton::Outcome::kMoved;
  for (Index step = 0; step < most_steps && !iterate_.limit(); ++step) {
    if ((outcome = newton.step(goal)) != Newton::Outcome::kMoved) break;
    iterate_.count_steps(1);
  }
  iterate_.cycles += newton.cycles();
  indefinite_ = outcome == Newton::Outcome::kIndefinite;
  return !indefinite_;
}

template <class T>
void Rounds::improve(Subproblem& subproblem, double violation, double goal, Result& result) {
  const Index size = subproblem.size();
  const double local_goal = finishing_ ? goal : std::max(goal, KNOB("K_LOCAL", 0.15) * violation);
  const double step_cycles = Smo<T>::step_cycles(size);
  Smo<T> smo(subproblem, violation);
  for (Index steps = 0; steps < KNOB("K_STEPS", 200) * size && !iterate_.limit();) {
    const Index limit = std::min(size, iterate_.options.max_iterations - iterate_.iterations);
    const Index taken = smo.run(local_goal, limit);
    steps += taken;
    iterate_.cycles += taken * step_cycles;
    iterate_.count_steps(taken);
    if (taken < limit) return;
    if (indefinite_ || (!finishing_ && steps < KNOB("K_CRAWL", 6) * size)) continue;

    double price = Newton::expected_cycles(subproblem.count_free(), size);
    if (iterate_.precision == Precision::kSingle) {
      price += iterate_.engine.traits().cycles_of_product(iterate_.problem.size(), support_,
                                                          std::nullopt);
    }
    if (steps * step_cycles < (finishing_ ? KNOB("K_FIN", 0.5) : 1) * price) continue;
    result.wants_newton = true;
    if (iterate_.precision == Precision::kDouble) {
      result.used_newton =
          improve_by_newton(subproblem, std::max(goal, KNOB("K_NEWTON", 0.01) * local_goal));
    }
    return;
  }
}

template <class T>
void Rounds::update_members(ActiveSet& set, Indices members, const Move& move) {
  std::vector<const T*> lines;
  for (Index variable : move.variables) lines.push_back(block_.line<T>(block_.slot_of(variable)));
  std::vector<double> change(block_.size());
  combine_lines<T>(lines, move.steps, block_.size(), change.data(), iterate_.pool);
  iterate_.cycles += kStoredValueCycles * lines.size() * block_.size();
  for (Index k : members) set.residual[k] -= change[block_.slot_of(set.variable[k])];
}

Rounds::Result Rounds::run(ActiveSet& set, const Extremes& extremes, double goal) {
  const Problem& problem = iterate_.problem;
  const Engine::Traits& traits = iterate_.engine.traits();
  const std::vector<Index> members = choose(set, extremes);
  std::vector<Index> variables(members.size());
  std::ranges::transform(members, variables.begin(), [&](Index k) { return set.variable[k]; });
  const double values = block_.load(variables, iterate_.precision, iterate_.engine, iterate_.pool);
  iterate_.cycles +=
      values * std::min(traits.block_cycles, 4 * traits.product_cycles) + 20.0 * set.size();

  Subproblem subproblem(block_, problem.groups());
  const std::array level = {extremes.middle(0), extremes.middle(1)};
  std::vector<double> before;
  for (Index k : members) {
    const Index v = set.variable[k], slot = block_.slot_of(v);
    subproblem.multiplier[slot] = iterate_.multiplier[v];
    subproblem.lower[slot] = problem.lower[v];
    subproblem.upper[slot] = problem.upper[v];
    subproblem.group[slot] = problem.group(v);
    subproblem.residual[slot] = set.residual[k] - level[problem.group(v)];
    before.push_back(subproblem.residual[slot]);
  }

  Result result;
  with_type(iterate_.precision,
            [&]<class T>(T) { improve<T>(subproblem, extremes.violation(), goal, result); });

  Move move;
  double gain = 0, distance = 0;
  for (Index i = 0; i < std::ssize(members); ++i) {
    const Index v = variables[i], slot = block_.slot_of(v);
    const double old = std::exchange(iterate_.multiplier[v], subproblem.multiplier[slot]);
    const double step = iterate_.multiplier[v] - old;
    support_ += (iterate_.multiplier[v] != 0) - (old != 0);
    set.room[members[i]] = subproblem.room(slot);
    move.add(v, step);
    gain += step * (before[i] + subproblem.residual[slot]) / 2;
    distance += std::abs(step);
  }
  result.moved = distance > 0;
  result.slope = result.moved ? gain / distance : 0;

  iterate_.record(move);
  if (traits.explicit_weights) {
    iterate_.apply(move, set, others({}, set.size()));
  } else {
    with_type(iterate_.precision, [&]<class T>(T) { update_members<T>(set, members, move); });
    iterate_.apply(move, set, others(members, set.size()));
  }
  if (KNOB("K_TRACE", 0))
    fprintf(stderr, "n %ld q %ld/%ld free %ld sv %ld moved %ld it %ld gap %.3g Mcyc %.1f %s%s\n",
            set.size(), members.size(), block_.size(), extremes.free, support_, move.steps.size(),
            iterate_.iterations, extremes.violation(), iterate_.cycles / 1e6,
            iterate_.precision == Precision::kDouble ? "f64" : "",
            result.used_newton ? " newton" : "");
  return result;
}

}  // namespace widemargin
