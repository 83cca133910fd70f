#pragma once

#include <algorithm>

#include "base/matrix.hpp"

namespace widemargin {

// Renumbers the columns of a very wide sparse matrix, so that arrays indexed by column take memory
// in proportion to its stored entries. Otherwise it is the identity.
class ColumnMap {
 public:
  explicit ColumnMap(const Matrix& matrix) : width_(matrix.columns) {
    constexpr Index kAlwaysAffordable = 1 << 16;
    if (matrix.sparse && width_ > std::max(kAlwaysAffordable, matrix.stored())) {
      renumbered_ = true;
      for (Index row = 0; row < matrix.rows; ++row) {
        matrix.for_entries(row, [&](Index column, double) { used_.push_back(column); });
      }
      std::ranges::sort(used_);
      used_.erase(std::ranges::unique(used_).begin(), used_.end());
      width_ = std::ssize(used_);
    }
    require(width_ < std::numeric_limits<std::int32_t>::max(),
            "at most 2^31 - 2 columns may be in use");
  }

  Index width() const { return width_; }
  bool renumbered() const { return renumbered_; }

  // Returns -1 for a column that the matrix never used.
  Index find(Index column) const {
    if (!renumbered_) return column;
    const auto found = std::ranges::lower_bound(used_, column);
    return found != used_.end() && *found == column ? found - used_.begin() : -1;
  }
  Index original(Index position) const { return renumbered_ ? used_[position] : position; }

 private:
  Index width_;
  bool renumbered_ = false;
  std::vector<Index> used_;
};

}  // namespace widemargin
