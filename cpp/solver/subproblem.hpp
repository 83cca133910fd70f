#pragma once

#include "solver/active_set.hpp"
#include "solver/block.hpp"

namespace widemargin {

// The programme on a working set, with all other variables fixed. Its arrays are indexed by the
// block's slots; a vacant slot has no room to move. Residuals are relative to their group's level.
struct Subproblem {
  explicit Subproblem(const Block& kernel, int group_count)
      : block(kernel),
        groups(group_count),
        multiplier(size()),
        lower(size()),
        upper(size()),
        residual(size()),
        group(size()) {}

  Index size() const { return block.size(); }
  std::uint8_t room(Index slot) const {
    return room_of(multiplier[slot], lower[slot], upper[slot]);
  }

  Index count_free() const {
    Index count = 0;
    for (Index slot = 0; slot < size(); ++slot) count += room(slot) == kFree;
    return count;
  }

  const Block& block;
  const int groups;
  std::vector<double> multiplier, lower, upper, residual;
  std::vector<std::uint8_t> group;
};

}  // namespace widemargin
