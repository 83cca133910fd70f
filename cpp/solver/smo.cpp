#include "solver/smo.hpp"

#include <cmath>

namespace widemargin {

template <class T>
Smo<T>::Smo(Subproblem& subproblem, double violation)
    : subproblem_(subproblem),
      unit_(violation),
      size_(subproblem.size()),
      arrays_((2 + 2 * subproblem.groups) * size_),
      residual_(arrays_.data()),
      diagonal_(residual_ + size_),
      penalties_(diagonal_ + size_) {
  std::fill_n(penalties_, 2 * subproblem.groups * size_, std::numeric_limits<T>::infinity());
  for (Index slot = 0; slot < size_; ++slot) {
    // A residual far on its harmless side must not overflow T.
    constexpr double kFar = 1e12;
    residual_[slot] = static_cast<T>(std::clamp(subproblem.residual[slot] / unit_, -kFar, kFar));
    diagonal_[slot] = subproblem.room(slot) ? subproblem.block.line<T>(slot)[slot] : 0;
    set_penalties(slot);
  }
}

template <class T>
simd::Sweep<T> Smo<T>::sweep(int group) const {
  const T* rise = penalties_ + 2 * group * size_;
  return {residual_, diagonal_, rise, rise + size_, size_};
}

template <class T>
void Smo<T>::set_penalties(Index slot) {
  constexpr T kPenalty[] = {std::numeric_limits<T>::infinity(), 0};
  T* rise = penalties_ + 2 * subproblem_.group[slot] * size_;
  const std::uint8_t room = subproblem_.room(slot);
  rise[slot] = kPenalty[room & kRise];
  rise[size_ + slot] = kPenalty[room / kFall];
}

// Returns the step, in the residuals' units.
template <class T>
T Smo<T>::move(Index rising, Index falling, T least_curvature) {
  Subproblem& sub = subproblem_;
  const T curvature =
      diagonal_[rising] + diagonal_[falling] - 2 * sub.block.line<T>(rising)[falling];
  const double ideal =
      unit_ * (residual_[rising] - residual_[falling]) / std::max(curvature, least_curvature);
  const double to_upper = sub.upper[rising] - sub.multiplier[rising];
  const double to_lower = sub.multiplier[falling] - sub.lower[falling];
  const double step = std::min({ideal, to_upper, to_lower});
  // Bounds that only rounding sets apart are reached together.
  const double reach = step * (1 + 0x1p-50);
  sub.multiplier[rising] = reach >= to_upper ? sub.upper[rising] : sub.multiplier[rising] + step;
  sub.multiplier[falling] = reach >= to_lower ? sub.lower[falling] : sub.multiplier[falling] - step;
  set_penalties(rising);
  set_penalties(falling);
  return static_cast<T>(step / unit_);
}

template <class T>
Index Smo<T>::run(double goal, Index limit) {
  constexpr T kTiny = sizeof(T) == 4 ? 1e-24 : 1e-280;
  const T local_goal = static_cast<T>(goal / unit_);
  const int groups = subproblem_.groups;
  const T *rising = diagonal_, *falling = diagonal_;
  T step = 0;
  Index steps = 0;
  // The groups take turns. Each turn first applies the last step to the residuals.
  for (int group = 0, settled = 0;; group = (group + 1) & (groups - 1)) {
    const simd::Sweep<T> view = sweep(group);
    const simd::Pick<T> top =
        routines_.step_and_pick(view, rising, falling, std::exchange(step, 0));
    if (steps == limit) break;
    if (std::isfinite(top.value)) {
      rising = subproblem_.block.line<T>(top.position);
      // Less curvature than this is rounding, or an indefinite kernel: the step runs to a bound.
      const T least = std::abs(diagonal_[top.position]) * std::numeric_limits<T>::epsilon() + kTiny;
      const simd::Pick<T> partner = routines_.pick_partner(view, rising, top, least);
      if (partner.value > local_goal) {
        falling = subproblem_.block.line<T>(partner.position);
        step = move(top.position, partner.position, least);
        ++steps;
        settled = 0;
        continue;
      }
    }
    if (++settled == groups) break;
  }
  for (Index slot = 0; slot < size_; ++slot) subproblem_.residual[slot] = residual_[slot] * unit_;
  return steps;
}

template class Smo<float>;
template class Smo<double>;

}  // namespace widemargin
