#pragma once

#include <array>

#include "base/types.hpp"

namespace widemargin {

// One problem for each pair of classes, or a single one where there are no classes.
constexpr Index problem_count(Index classes) {
  return classes == 0 ? 1 : classes * (classes - 1) / 2;
}

// Past this, the pairs alone would exhaust memory.
inline constexpr Index kMostClasses = 1 << 15;

inline void check_classes(Index classes) {
  require(classes == 0 || (classes >= 2 && classes <= kMostClasses),
          "there must be between 2 and 32,768 classes, or none");
}

// Items sorted by class, with each one's label. Without classes, they form one group with targets.
struct Labels {
  Index classes = 0;
  std::vector<double> y;
  std::vector<Index> starts;  // Of each group, and the end.

  // A problem's groups. The first is its positive side; without classes there is no second.
  struct Pair {
    Index first, second;
  };
  Pair pair(Index problem) const;

  // Calls visit(item, sign or target, column of the own-problem table) for the problem's items.
  template <class Visit>
  void for_items(Pair pair, Visit visit) const {
    for (Index i = starts[pair.first]; i < starts[pair.first + 1]; ++i) {
      visit(i, classes == 0 ? y[i] : 1.0, classes == 0 ? 0 : pair.second - 1);
    }
    if (classes == 0) return;
    for (Index i = starts[pair.second]; i < starts[pair.second + 1]; ++i)
      visit(i, -1.0, pair.first);
  }

  Index table_columns() const { return classes == 0 ? 1 : classes - 1; }
};

// Sorts `rows` by their class in `y`, keeping their order within each, and labels them.
Labels sort_by_class(std::span<const double> y, Index classes, std::vector<Index>& rows);

void check_labels(std::span<const double> y, Index classes);

}  // namespace widemargin
