#include "solver/newton.hpp"

#include <cmath>

#include "kernel/combine.hpp"

namespace widemargin {
namespace {

// Relative to the diagonal. The ridge grows until the factor exists; a matrix that needs more than
// the largest is indefinite, not just rounded.
constexpr double kLeastRidge = 1e-14;
constexpr double kLargestRidge = 1e-4;
constexpr double kRidgeGrowth = 30;
// Steps of length zero in a row that mean cycling on a degenerate vertex.
constexpr Index kMostIdleSteps = 50;

double factor_cycles(double free) { return free * free * (free / 30 + 3); }
double step_cycles(double free, double size) {
  return free * (0.7 * free + 0.4 * size + 100) + 6 * size;
}

}  // namespace

Newton::Newton(Subproblem& subproblem, Pool& pool)
    : sub_(subproblem), pool_(pool), ridge_(kLeastRidge), is_free_(subproblem.size()) {
  std::vector<double> diagonal;
  for (Index slot = 0; slot < sub_.size(); ++slot) {
    if (sub_.room(slot) == kFree) free_.push_back(slot), is_free_[slot] = true;
    if (sub_.room(slot) && entry(slot, slot) > 0) diagonal.push_back(entry(slot, slot));
  }
  std::ranges::nth_element(diagonal, diagonal.begin() + diagonal.size() / 2);
  shift_ = diagonal.empty() ? 1 : diagonal[diagonal.size() / 2];
}

double Newton::expected_cycles(double free, double size) {
  return factor_cycles(free) + (10 + free / 8) * step_cycles(free, size);
}

double Newton::entry(Index a, Index b) const {
  const double value =
      sub_.block.line<double>(a)[b] + (sub_.group[a] == sub_.group[b] ? shift_ : 0);
  return a == b ? value * (1 + ridge_) : value;
}

bool Newton::factor() {
  const Index count = std::ssize(free_);
  for (; ridge_ <= kLargestRidge; ridge_ *= kRidgeGrowth) {
    factor_.reset(count);
    for (Index i = 0; i < count; ++i) {
      for (Index j = i; j < count; ++j) factor_.line(i)[j] = entry(free_[i], free_[j]);
    }
    cycles_ += factor_cycles(count);
    if (factor_.factor(pool_)) return factored_ = true;
  }
  return false;
}

bool Newton::release(Index slot) {
  free_.push_back(slot);
  is_free_[slot] = true;
  if (!factored_) return true;
  direction_.clear();
  for (Index other : free_) direction_.push_back(entry(slot, other));
  if (factor_.append(direction_)) return true;
  ridge_ *= kRidgeGrowth;
  return factor();
}

Newton::Outcome Newton::release_violators(double goal) {
  struct Ends {
    Index top = -1, bottom = -1;
    double high = -kInfinity, low = kInfinity, free_high = -kInfinity, free_low = kInfinity;
  } ends[2];
  for (Index slot = 0; slot < sub_.size(); ++slot) {
    Ends& own = ends[sub_.group[slot]];
    const double residual = sub_.residual[slot];
    const std::uint8_t room = sub_.room(slot);
    if ((room & kRise) && residual > own.high) own.high = residual, own.top = slot;
    if ((room & kFall) && residual < own.low) own.low = residual, own.bottom = slot;
    if (is_free_[slot]) {
      own.free_high = std::max(own.free_high, residual);
      own.free_low = std::min(own.free_low, residual);
    }
  }
  const Ends& worst = ends[ends[1].high - ends[1].low > ends[0].high - ends[0].low];
  const double violation = worst.high - worst.low;
  if (!(violation > goal)) return Outcome::kDone;
  if (blocked_) return Outcome::kMoved;

  const double spread =
      std::max({0.0, ends[0].free_high - ends[0].free_low, ends[1].free_high - ends[1].free_low});
  const bool refining = spread > 0 && spread < 0.8 * last_spread_;
  last_spread_ = spread;
  if (refining && spread > violation / 8) return Outcome::kMoved;
  if (spread > violation / 2) return Outcome::kDone;

  last_spread_ = kInfinity;
  const double above = worst.high - worst.free_high, below = worst.free_low - worst.low;
  // Both are infinite in a group with nothing free, where only a pair can move.
  const bool definite =
      (above < below || release(worst.top)) && (below < above || release(worst.bottom));
  return definite ? Outcome::kMoved : Outcome::kIndefinite;
}

// With H = R'R, the step is R^-1 of the part of R'^-1 residual that is orthogonal to R'^-1 of each
// group's indicator.
void Newton::find_direction() {
  const simd::Algebra& algebra = simd::algebra();
  const Index count = std::ssize(free_);
  const auto centre = [&] {
    double sum[2] = {}, members[2] = {};
    for (Index i = 0; i < count; ++i)
      sum[sub_.group[free_[i]]] += direction_[i], ++members[sub_.group[free_[i]]];
    for (Index i = 0; i < count; ++i)
      direction_[i] -= sum[sub_.group[free_[i]]] / members[sub_.group[free_[i]]];
  };
  direction_.assign((1 + sub_.groups) * count, 0);
  for (Index i = 0; i < count; ++i) {
    direction_[i] = sub_.residual[free_[i]];
    direction_[(1 + sub_.group[free_[i]]) * count + i] = 1;
  }
  centre();
  factor_.solve_lower(direction_.data(), 1 + sub_.groups);
  for (int last = sub_.groups; last > 0; --last) {
    const double* indicator = direction_.data() + last * count;
    const double norm = algebra.dot(indicator, indicator, count);
    for (double* other = direction_.data(); norm > 0 && other < indicator; other += count) {
      algebra.add_scaled(-algebra.dot(indicator, other, count) / norm, indicator, other, count);
    }
  }
  factor_.solve_upper(direction_.data());
  direction_.resize(count);
  centre();
}

void Newton::take_step() {
  const Index count = std::ssize(free_);
  std::vector<const double*> lines(count);
  std::ranges::transform(free_, lines.begin(),
                         [&](Index slot) { return sub_.block.line<double>(slot); });
  change_.assign(sub_.size(), 0);
  combine_lines<double>(lines, direction_, sub_.size(), change_.data(), pool_);

  // Each group's first residual is subtracted, so that its level cannot swamp the slope.
  std::optional<double> level[2];
  double slope = 0, curvature = 0, to_bound = kInfinity;
  Index blocker = -1;
  for (Index i = 0; i < count; ++i) {
    const Index slot = free_[i];
    const double speed = direction_[i];
    std::optional<double>& own = level[sub_.group[slot]];
    if (!own) own = sub_.residual[slot];
    slope += speed * (sub_.residual[slot] - *own);
    curvature += speed * change_[slot];
    const double room = (speed > 0 ? sub_.upper[slot] : sub_.lower[slot]) - sub_.multiplier[slot];
    if (speed != 0 && room / speed < to_bound) to_bound = room / speed, blocker = i;
  }
  const double ideal = !(slope > 0) ? 0 : curvature > 0 ? slope / curvature : kInfinity;
  blocked_ = blocker >= 0 && to_bound <= ideal;
  const double length = blocked_ ? to_bound : std::isfinite(ideal) ? ideal : 0;
  idle_steps_ = length > 0 ? 0 : idle_steps_ + 1;

  if (length > 0) {
    for (Index i = 0; i < count; ++i) {
      const Index slot = free_[i];
      sub_.multiplier[slot] = std::clamp(sub_.multiplier[slot] + length * direction_[i],
                                         sub_.lower[slot], sub_.upper[slot]);
    }
    simd::algebra().add_scaled(-length, change_.data(), sub_.residual.data(), sub_.size());
  }
  if (!blocked_) return;
  const Index slot = free_[blocker];
  sub_.multiplier[slot] = direction_[blocker] > 0 ? sub_.upper[slot] : sub_.lower[slot];
  is_free_[slot] = false;
  free_.erase(free_.begin() + blocker);
  factor_.remove(blocker);
  last_spread_ = kInfinity;
}

Newton::Outcome Newton::step(double goal) {
  if (idle_steps_ > kMostIdleSteps) return Outcome::kDone;
  if (const Outcome outcome = release_violators(goal); outcome != Outcome::kMoved) return outcome;
  if (!factored_ && !factor()) return Outcome::kIndefinite;
  cycles_ += step_cycles(free_.size(), sub_.size());
  find_direction();
  take_step();
  return Outcome::kMoved;
}

}  // namespace widemargin
