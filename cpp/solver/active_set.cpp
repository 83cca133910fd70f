#include "solver/active_set.hpp"

#include <cmath>

namespace widemargin {
namespace {

// Indexed by room: lookups, since these branches would be unpredictable.
constexpr double kRisePenalty[] = {kInfinity, 0, kInfinity, 0};
constexpr double kFallPenalty[] = {kInfinity, kInfinity, 0, 0};

// Keeps the `count` best of a stream in linear time: most scores fail the rising threshold.
class Best {
 public:
  Best(Index count, double threshold) : count_(count), threshold_(threshold) {
    kept_.reserve(3 * count);
  }

  void offer(double score, Index position) {
    if (!(score > threshold_)) return;
    kept_.emplace_back(score, position);
    if (std::ssize(kept_) == 3 * count_) trim();
  }

  void append_to(std::vector<Index>& positions) {
    if (std::ssize(kept_) > count_) trim();
    for (const auto& [score, position] : kept_) positions.push_back(position);
  }

 private:
  void trim() {
    std::nth_element(kept_.begin(), kept_.begin() + count_ - 1, kept_.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    threshold_ = kept_[count_ - 1].first;
    kept_.resize(count_);
  }

  Index count_;
  double threshold_;
  std::vector<std::pair<double, Index>> kept_;
};

}  // namespace

double Extremes::middle(int group) const {
  const double high = top[group], low = bottom[group];
  if (std::isinf(high)) return std::isinf(low) ? 0 : low;
  return std::isinf(low) ? high : high / 2 + low / 2;
}

Extremes ActiveSet::extremes() const {
  Extremes found;
  for (int group : {0, 1}) {
    const auto [begin, end] = range(group);
    double top = -kInfinity, bottom = kInfinity;
    Index free = 0;
    for (Index k = begin; k < end; ++k) {
      top = std::max(top, residual[k] - kRisePenalty[room[k]]);
      bottom = std::min(bottom, residual[k] + kFallPenalty[room[k]]);
      free += room[k] == kFree;
    }
    found.top[group] = top;
    found.bottom[group] = bottom;
    found.free += free;
  }
  return found;
}

std::vector<Index> ActiveSet::promising(const Extremes& extremes, double reach) const {
  std::vector<Index> kept(size());
  Index count = 0;
  for (int group : {0, 1}) {
    const auto [begin, end] = range(group);
    const double middle = extremes.middle(group), distance = reach * extremes.violation() / 2;
    for (Index k = begin; k < end; ++k) {
      kept[count] = k;
      count += (residual[k] - kRisePenalty[room[k]] >= middle - distance) |
               (residual[k] + kFallPenalty[room[k]] <= middle + distance);
    }
  }
  kept.resize(count);
  return kept;
}

ActiveSet ActiveSet::subset(Indices positions) const {
  const auto gather = [&]<class T>(const std::vector<T>& all) {
    std::vector<T> some(positions.size());
    std::ranges::transform(positions, some.begin(), [&](Index k) { return all[k]; });
    return some;
  };
  return {gather(variable), gather(residual), gather(room),
          std::ranges::lower_bound(positions, split) - positions.begin()};
}

std::vector<Index> ActiveSet::violators(const Extremes& extremes, Index count,
                                        const std::vector<std::uint8_t>& taken) const {
  const Index each = ceil_div(count, split < size() && split > 0 ? 4 : 2);
  std::vector<Index> positions;
  for (int group : {0, 1}) {
    const auto [begin, end] = range(group);
    if (begin == end) continue;
    Best rising(each, extremes.bottom[group]), falling(each, -extremes.top[group]);
    for (Index k = begin; k < end; ++k) {
      const int open = taken[k] ? 0 : room[k];
      rising.offer(residual[k] - kRisePenalty[open], k);
      falling.offer(-residual[k] - kFallPenalty[open], k);
    }
    rising.append_to(positions);
    falling.append_to(positions);
  }
  return positions;
}

std::vector<Index> others(Indices these, Index size) {
  std::vector<Index> rest(size - these.size());
  Index k = 0;
  auto out = rest.begin();
  for (Index skipped : these) {
    while (k < skipped) *out++ = k++;
    ++k;
  }
  while (k < size) *out++ = k++;
  return rest;
}

}  // namespace widemargin
