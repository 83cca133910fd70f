#include "kernel/feature_engine.hpp"

#include <cmath>

namespace widemargin {
namespace {

// Sources are taken this many at a time, which bounds a task's length and the float64 copies.
constexpr Index kSourceBatch = 64 * kSourceGroup;
// Each far row costs a scalar pass, so float32 stops paying when more than this share is far.
constexpr double kMostFarShare = 0.05;
// Leaves room to sum kernel values and multiply them by each other's roots.
constexpr double kLargestValue = 1e290;
// Stores of about this many entries get huge pages.
constexpr double kStoreEntries = 1 << 19;

}  // namespace

FeatureEngine::FeatureEngine(const Matrix& matrix, Indices origins, const Kernel& kernel,
                             Pool& pool)
    : matrix_(matrix), origins_(origins), embedding_(matrix, kernel), single_rows_(origins.size()) {
  const Index count = std::ssize(origins);
  const double read = std::max(matrix.stored_per_row(), 1.0);
  const Index grain = std::clamp(count / 8, grain_for(2 * read),
                                 std::max<Index>(grain_for(2 * read), (kStoreEntries - 64) / read));
  single_stores_.resize(ceil_div(count, grain));
  pool.for_ranges(count, grain, [&](Index begin, Index end) {
    RowStore<float>& store = single_stores_[begin / grain];
    embedding_.embed(matrix_, origins.subspan(begin, end - begin), store);
    std::ranges::copy(std::exchange(store.rows, {}), single_rows_.begin() + begin);
  });
  measure(pool);
}

void FeatureEngine::measure(Pool& pool) {
  const Kernel& kernel = embedding_.kernel();
  double largest = 0;
  Index far_rows = 0;
  for (const Row<float>& row : single_rows_) {
    largest = std::max<double>(largest, row.half_norm);
    far_rows += row.half_norm > far_half_norm(Precision::kSingle);
  }
  if (!fits_single(largest)) {
    Selection<double> one;
    largest = 0;
    for (Index row = 0; row < std::ssize(origins_); ++row) {
      largest = std::max(largest, select(Indices(&row, 1), one)[0].half_norm);
      pool.checkpoint();
    }
  }
  traits_.magnitude = kernel.magnitude(largest, largest);
  require(kernel.of_distance() || (largest < kLargestValue && traits_.magnitude < kLargestValue),
          "kernel values overflow float64: scale the features, or lower gamma or degree");
  const bool single_serves =
      kernel.of_distance() ? far_rows <= kMostFarShare * single_rows_.size() : fits_single(largest);
  const double terms = embedding_.terms();
  traits_.single_error =
      single_serves ? kernel.error(Precision::kSingle, largest, largest, terms) : kInfinity;
  traits_.double_error = kernel.error(Precision::kDouble, largest, largest, terms);
  traits_.block_cycles = traits_.product_cycles = embedding_.cycles();
}

template <class T>
std::span<const Row<T>> FeatureEngine::select(Indices rows, Selection<T>& out) const {
  if constexpr (kPrecisionOf<T> == Precision::kSingle) {
    out.store.rows.resize(rows.size());
    std::ranges::transform(rows, out.store.rows.begin(), [&](Index i) { return single_rows_[i]; });
  } else {
    out.origins.resize(rows.size());
    std::ranges::transform(rows, out.origins.begin(), [&](Index i) { return origins_[i]; });
    embedding_.embed(matrix_, out.origins, out.store);
  }
  return out.store.rows;
}

// Calls consume(tile, first source, sources, first packed row, packed rows) for every tile. Those
// of one packed row come in the order of their sources.
template <class T, class Consume>
void FeatureEngine::for_tiles(Indices packed, Indices sources, Pool& pool, const Consume& consume) {
  const Index lanes = TileMaker<T>::lanes();
  auto& shelves = std::get<Shelves<T>>(shelves_);
  const auto selection = shelves.sources.borrow();
  for (Index first = 0; first < std::ssize(sources); first += kSourceBatch) {
    const Index count = std::min(kSourceBatch, std::ssize(sources) - first);
    const auto batch = select(sources.subspan(first, count), *selection);
    const Index grain = grain_for((count + kSourceGroup) * embedding_.cycles(), lanes);
    pool.for_ranges(std::ssize(packed), grain, [&](Index begin, Index end) {
      const auto scratch = shelves.scratch.borrow(embedding_);
      for (Index at = begin; at < end; at += lanes) {
        const Index used = std::min(lanes, end - at);
        scratch->maker.pack(matrix_, select(packed.subspan(at, used), scratch->packed));
        for (Index s = 0; s < count; s += kSourceGroup) {
          const Index lines = std::min(kSourceGroup, count - s);
          consume(scratch->maker.compute(matrix_, batch.subspan(s, lines)), first + s, lines, at,
                  used);
        }
      }
    });
  }
}

void FeatureEngine::block(Indices rows, Indices columns, BlockLines out, Pool& pool) {
  std::visit(
      [&]<class T>(Lines<T> lines) {
        const Index lanes = TileMaker<T>::lanes();
        for_tiles<T>(columns, rows, pool,
                     [&](const T* tile, Index first, Index count, Index at, Index used) {
                       for (Index s = 0; s < count; ++s) {
                         std::copy_n(tile + s * lanes, used, lines[first + s] + at);
                       }
                     });
      },
      out);
}

void FeatureEngine::product(Indices targets, Indices sources, Weights weights, Precision precision,
                            std::span<double> out, Pool& pool) {
  std::vector<double> sums(round_up(std::ssize(targets), simd::kPadding));
  with_type(precision, [&]<class T>(T) {
    const simd::Routines<T>& routines = simd::routines<T>();
    const std::vector<T> rounded(weights.begin(), weights.end());
    for_tiles<T>(
        targets, sources, pool, [&](const T* tile, Index first, Index count, Index at, Index used) {
          const T* lines[kSourceGroup];
          for (Index s = 0; s < kSourceGroup; ++s) lines[s] = tile + s * routines.lanes;
          routines.combine(lines, rounded.data() + first, count, 0, used, sums.data() + at);
        });
  });
  std::copy_n(sums.begin(), out.size(), out.begin());
}

}  // namespace widemargin
