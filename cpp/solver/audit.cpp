#include "solver/audit.hpp"

#include <cmath>

namespace widemargin {
namespace {

// The bounds assume that every kernel value is 1 and rounds badly, which can be a thousand times
// too careful. So a sample is recomputed, and they shrink to kSafety times the worst share of its
// bound that any error in it reached: about twenty standard deviations.
constexpr Index kSample = 48;
constexpr double kSafety = 8;

}  // namespace

std::vector<Index> Audit::doubtful(const ActiveSet& all) const {
  const Extremes extremes = all.extremes();
  const double tolerance = iterate_.tolerance(extremes);
  std::vector<Index> positions;
  for (int group : {0, 1}) {
    const auto [begin, end] = all.range(group);
    // If the test fails for now, the rows between the extremes are the ones that will decide it.
    const double middle = extremes.middle(group);
    for (Index k = begin; k < end; ++k) {
      const double offset = all.residual[k] - middle;
      const bool high = (all.room[k] & kRise) && offset + error_[k] > tolerance / 2;
      const bool low = (all.room[k] & kFall) && offset - error_[k] < -tolerance / 2;
      if ((high || low) && error_[k] > 0) positions.push_back(k);
    }
  }
  return positions;
}

void Audit::calibrate(ActiveSet& all, Indices positions) {
  std::vector<Index> sample(kSample);
  std::vector<double> rough(kSample);
  for (Index i = 0; i < kSample; ++i) {
    sample[i] = positions[i * std::ssize(positions) / kSample];
    rough[i] = all.residual[sample[i]];
  }
  iterate_.recompute(all, sample);
  double worst_share = 0;
  for (Index i = 0; i < kSample; ++i) {
    const double error = std::abs(all.residual[sample[i]] - rough[i]);
    worst_share = std::max(worst_share, error / std::exchange(error_[sample[i]], 0));
  }
  for (double& error : error_) error *= std::min(kSafety * worst_share, std::max(1.0, worst_share));
}

void Audit::check(ActiveSet& all) {
  if (iterate_.engine.traits().explicit_weights) return recompute_all(all);
  for (double& error : error_) error += iterate_.drift;
  iterate_.drift = 0;
  std::vector<Index> positions = doubtful(all);
  if (std::ssize(positions) > 2 * kSample) {
    calibrate(all, positions);
    positions = doubtful(all);
  }
  for (; !positions.empty(); positions = doubtful(all)) {
    iterate_.recompute(all, positions);
    for (Index k : positions) error_[k] = 0;
  }
}

void Audit::recompute_all(ActiveSet& all) {
  iterate_.recompute(all, others({}, all.size()));
  std::ranges::fill(error_, 0);
  iterate_.drift = 0;
}

}  // namespace widemargin
