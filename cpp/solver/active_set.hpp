#pragma once

#include <algorithm>
#include <optional>

#include "solver/problem.hpp"

namespace widemargin {

// Which ways a variable can move.
enum Room : std::uint8_t { kRise = 1, kFall = 2, kFree = kRise | kFall };

inline std::uint8_t room_of(double multiplier, double lower, double upper) {
  return (multiplier < upper ? kRise : 0) | (multiplier > lower ? kFall : 0);
}

// In each group, the highest residual with room to rise and the lowest with room to fall.
struct Extremes {
  std::array<double, 2> top = {-kInfinity, -kInfinity};
  std::array<double, 2> bottom = {kInfinity, kInfinity};
  Index free = 0;

  // LIBSVM's stopping measure.
  double violation() const { return std::max(top[0] - bottom[0], top[1] - bottom[1]); }
  // The middle of the levels that fit the group best.
  double middle(int group) const;
};

// The variables that the solver is working on, in ascending order, with current residuals.
struct ActiveSet {
  std::vector<Index> variable;
  std::vector<double> residual;
  std::vector<std::uint8_t> room;
  Index split = 0;

  Index size() const { return std::ssize(variable); }
  std::array<Index, 2> range(int group) const {
    return {group == 0 ? 0 : split, group == 0 ? split : size()};
  }

  Extremes extremes() const;

  // The positions worth keeping: all but variables at a bound whose residuals are more than
  // `reach` of the way from the middle to the extreme on their harmless side.
  std::vector<Index> promising(const Extremes& extremes, double reach) const;
  ActiveSet subset(Indices positions) const;

  // The positions of about `count` of the worst violators, half on each side, that are not `taken`.
  std::vector<Index> violators(const Extremes& extremes, Index count,
                               const std::vector<std::uint8_t>& taken) const;
};

// The positions below `size` that are not in the ascending list `these`.
std::vector<Index> others(Indices these, Index size);

}  // namespace widemargin
