#include "solver/audit.hpp"

#include <cmath>

namespace widemargin {
namespace {

// The drift assumes that every kernel value is at its largest and rounds badly, which can be a
// thousand times too careful. So a sample is recomputed, and the drift is replaced by kSafety times
// the largest error in it: about twenty standard deviations.
constexpr Index kSample = 48;
constexpr double kSafety = 8;

}  // namespace

std::vector<Index> Audit::doubtful(const ActiveSet& all, double drift) const {
  const Extremes extremes = all.extremes();
  const double reach = iterate_.tolerance(extremes) / 2;
  std::vector<Index> positions;
  for (int group : {0, 1}) {
    const auto [begin, end] = all.range(group);
    const double middle = extremes.middle(group);
    for (Index k = begin; k < end; ++k) {
      const double offset = all.residual[k] - middle, error = error_[k] + drift;
      const bool high = (all.room[k] & kRise) && offset + error > reach;
      const bool low = (all.room[k] & kFall) && offset - error < -reach;
      if ((high || low) && error > 0) positions.push_back(k);
    }
  }
  return positions;
}

void Audit::recompute(ActiveSet& all, Indices positions) {
  iterate_.recompute(all, positions);
  for (Index k : positions) error_[k] = 0;
}

void Audit::absorb_drift(ActiveSet& all) {
  double drift = std::exchange(iterate_.drift, 0);
  // Only residuals that were exact before show the new error alone.
  std::vector<Index> candidates = doubtful(all, drift), sample;
  std::erase_if(candidates, [&](Index k) { return error_[k] > 0; });
  if (std::ssize(candidates) > kSample) {
    std::vector<double> rough;
    for (Index i = 0; i < kSample; ++i) {
      sample.push_back(candidates[i * std::ssize(candidates) / kSample]);
      rough.push_back(all.residual[sample[i]]);
    }
    iterate_.recompute(all, sample);
    double seen = 0;
    for (Index i = 0; i < kSample; ++i) {
      seen = std::max(seen, std::abs(all.residual[sample[i]] - rough[i]));
    }
    drift = std::min(kSafety * seen, std::max(drift, 2 * seen));
  }
  for (double& error : error_) error += drift;
  for (Index k : sample) error_[k] = 0;
}

void Audit::check(ActiveSet& all) {
  if (iterate_.engine.traits().explicit_weights) return recompute_all(all);
  absorb_drift(all);
  for (auto positions = doubtful(all, 0); !positions.empty(); positions = doubtful(all, 0)) {
    recompute(all, positions);
  }
}

void Audit::recompute_all(ActiveSet& all) {
  recompute(all, all.variable);
  iterate_.drift = 0;
}

}  // namespace widemargin
