#pragma once

#include "base/pool.hpp"
#include "kernel/tile_maker.hpp"

namespace widemargin {

// Reading a stored kernel value is bound by memory.
inline constexpr double kStoredValueCycles = 0.4;

// sums[k] += sum_s weights[s] * lines[s][k], for k below `size`. All are padded to simd::kPadding.
template <class T>
void combine_lines(std::span<const T* const> lines, std::span<const double> weights, Index size,
                   double* sums, Pool& pool) {
  // Long runs of each line suit the prefetcher.
  constexpr Index kShortestRun = 512;
  const std::vector<T> rounded(weights.begin(), weights.end());
  const Index count = std::ssize(lines);
  const auto combine = simd::routines<T>().combine;
  pool.for_ranges(size, grain_for(count * kStoredValueCycles, kShortestRun),
                  [&](Index begin, Index end) {
                    for (Index s = 0; s < count; s += kSourceGroup) {
                      combine(&lines[s], &rounded[s], std::min(kSourceGroup, count - s), begin,
                              end - begin, sums + begin);
                    }
                  });
}

}  // namespace widemargin
