#include "svm/labels.hpp"

#include <cmath>
#include <numeric>

namespace widemargin {

Labels::Pair Labels::pair(Index problem) const {
  if (classes == 0) return {0, -1};
  Index first = 0;
  for (; problem >= classes - 1 - first; ++first) problem -= classes - 1 - first;
  return {first, first + 1 + problem};
}

void check_labels(std::span<const double> y, Index classes) {
  check_classes(classes);
  require(!y.empty(), "there are no rows to train on");
  for (double label : y) {
    require(std::isfinite(label), "y contains NaN or infinity");
    require(classes == 0 || (label >= 0 && label < classes && label == static_cast<Index>(label)),
            "a class number is out of range");
  }
}

Labels sort_by_class(std::span<const double> y, Index classes, std::vector<Index>& rows) {
  const auto group = [&](Index row) { return classes == 0 ? 0 : static_cast<Index>(y[row]); };
  Labels labels{classes, std::vector<double>(rows.size()),
                std::vector<Index>(std::max<Index>(classes, 1) + 1)};
  for (Index row : rows) ++labels.starts[group(row) + 1];
  std::partial_sum(labels.starts.begin(), labels.starts.end(), labels.starts.begin());
  std::vector<Index> next = labels.starts, sorted(rows.size());
  for (Index row : rows) {
    const Index place = next[group(row)]++;
    sorted[place] = row;
    labels.y[place] = y[row];
  }
  rows = std::move(sorted);
  return labels;
}

}  // namespace widemargin
