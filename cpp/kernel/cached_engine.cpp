#include "kernel/cached_engine.hpp"

#include <numeric>

#include "kernel/combine.hpp"

namespace widemargin {
namespace {

// With kSourceBatch, bounds the memory that one call pins.
constexpr Index kLongestSegment = 8192;
constexpr Index kSourceBatch = 20 * kSourceGroup;
// Writing a value to fresh memory and reading it back costs about as much as computing one of this.
constexpr double kWorthCachingCycles = 4;

std::vector<Index> cut_segments(Indices class_starts) {
  std::vector<Index> starts = {0};
  for (Index c = 0; c + 1 < std::ssize(class_starts); ++c) {
    const Index rows = class_starts[c + 1] - class_starts[c];
    const Index pieces = ceil_div(rows, kLongestSegment);
    for (Index piece = 1; piece <= pieces; ++piece)
      starts.push_back(class_starts[c] + rows * piece / pieces);
  }
  return starts;
}

// One for each precision, segment and source.
Index key_count(const std::vector<Index>& starts) {
  return 2 * (std::ssize(starts) - 1) * starts.back();
}

std::vector<Index> positions_of_null(std::span<void* const> lines) {
  std::vector<Index> positions;
  for (Index i = 0; i < std::ssize(lines); ++i) {
    if (lines[i] == nullptr) positions.push_back(i);
  }
  return positions;
}

}  // namespace

CachedEngine::CachedEngine(std::unique_ptr<Engine> inner, Indices class_starts, double budget_bytes)
    : inner_(std::move(inner)),
      starts_(cut_segments(class_starts)),
      all_rows_(starts_.back()),
      segment_of_(starts_.back()),
      cache_(key_count(starts_), budget_bytes) {
  std::iota(all_rows_.begin(), all_rows_.end(), 0);
  for (Index segment = 0; segment + 1 < std::ssize(starts_); ++segment) {
    std::fill_n(segment_of_.begin() + starts_[segment], length(segment), segment);
  }
  traits_ = inner_->traits();
  traits_.product_cycles = kStoredValueCycles;
}

bool CachedEngine::pays(const Traits& traits, Indices class_starts, double budget_bytes) {
  // A cache of fewer whole lines than one working set would evict each before its second use.
  constexpr double kLeastLines = 512;
  constexpr double kIndexBytes = 16;
  const double rows = class_starts.back();
  const double problem_rows = rows * std::min(1.0, 2.0 / (class_starts.size() - 1));
  const double least_bytes = std::min(kLeastLines, rows) * problem_rows * sizeof(float);
  return traits.block_cycles > kWorthCachingCycles &&
         budget_bytes > least_bytes + 2 * kIndexBytes * key_count(cut_segments(class_starts));
}

std::vector<CachedEngine::Share> CachedEngine::split(Indices rows) const {
  std::vector<Share> shares;
  auto share = shares.end();
  for (Index i = 0; i < std::ssize(rows); ++i) {
    const Index segment = segment_of_[rows[i]];
    if (share == shares.end() || share->segment != segment) {
      share = std::ranges::find(shares, segment, &Share::segment);
      if (share == shares.end()) share = shares.insert(share, {segment, {}, {}});
    }
    share->positions.push_back(i);
    share->rows.push_back(rows[i]);
  }
  return shares;
}

template <class T>
std::vector<Index> CachedEngine::keys(Indices rows, Index segment) const {
  const Index table = 2 * segment + (kPrecisionOf<T> == Precision::kDouble);
  std::vector<Index> result(rows.begin(), rows.end());
  for (Index& key : result) key += table * starts_.back();
  return result;
}

template <class T>
std::vector<void*> CachedEngine::find(Indices rows, Index segment, RowCache::Pins& pins) {
  std::vector<void*> lines(rows.size());
  cache_.find(keys<T>(rows, segment), lines, pins);
  return lines;
}

// Computes and keeps the lines that are null.
template <class T>
void CachedEngine::fill(Indices rows, Index segment, std::span<void*> lines, RowCache::Pins& pins,
                        Pool& pool) {
  const std::vector<Index> missing = positions_of_null(lines);
  if (missing.empty()) return;
  const Index size = length(segment), padded = round_up(size, simd::kPadding);
  std::vector<void*> fresh(missing.size());
  cache_.allocate(padded * sizeof(T), fresh, pins);
  std::vector<Index> sources;
  std::vector<T*> typed;
  for (Index i = 0; i < std::ssize(missing); ++i) {
    sources.push_back(rows[missing[i]]);
    typed.push_back(static_cast<T*>(lines[missing[i]] = fresh[i]));
    std::fill(typed.back() + size, typed.back() + padded, T{0});
  }
  inner_->block(sources, Indices(all_rows_).subspan(starts_[segment], size), Lines<T>(typed), pool);
  cache_.publish(keys<T>(sources, segment), fresh, pins);
}

// A value comes from its row's line, or by symmetry from its column's. The rest are computed but
// not kept, because many rows of a working set never move.
template <class T>
void CachedEngine::block_part(const Share& rows, const Share& columns, Lines<T> out, Pool& pool) {
  RowCache::Pins pins;
  std::vector<void*> row_lines = find<T>(rows.rows, columns.segment, pins);
  std::vector<Index> bare_rows = positions_of_null(row_lines), bare_columns;
  std::vector<void*> column_lines;
  if (!bare_rows.empty()) {
    column_lines = find<T>(columns.rows, rows.segment, pins);
    bare_columns = positions_of_null(column_lines);
  }
  if (2 * std::ssize(bare_columns) > length(columns.segment) && !cache_.full()) {
    fill<T>(rows.rows, columns.segment, row_lines, pins, pool);  // Whole lines cost little more.
    bare_rows.clear();
  }

  const Index width = std::ssize(columns.rows);
  pool.for_ranges(std::ssize(row_lines), grain_for(2.0 * width), [&](Index begin, Index end) {
    const Index start = starts_[columns.segment];
    for (Index i = begin; i < end; ++i) {
      const T* line = static_cast<const T*>(row_lines[i]);
      T* to = out[rows.positions[i]];
      for (Index j = 0; line && j < width; ++j)
        to[columns.positions[j]] = line[columns.rows[j] - start];
    }
  });
  if (bare_rows.empty()) return;

  std::vector<Index> sources, targets;
  std::vector<T*> to, computed;
  const Buffer<T> values(bare_rows.size() * bare_columns.size());
  for (Index i : bare_rows) {
    computed.push_back(values.data() + sources.size() * bare_columns.size());
    sources.push_back(rows.rows[i]);
    to.push_back(out[rows.positions[i]]);
  }
  pool.for_ranges(width, grain_for(4.0 * sources.size(), 16), [&](Index begin, Index end) {
    const Index start = starts_[rows.segment];
    for (Index j = begin; j < end; ++j) {
      const T* line = static_cast<const T*>(column_lines[j]);
      const Index position = columns.positions[j];
      for (Index i = 0; line && i < std::ssize(sources); ++i)
        to[i][position] = line[sources[i] - start];
    }
  });
  for (Index j : bare_columns) targets.push_back(columns.rows[j]);
  inner_->block(sources, targets, Lines<T>(computed), pool);
  for (Index i = 0; i < std::ssize(sources); ++i) {
    for (Index j = 0; j < std::ssize(targets); ++j)
      to[i][columns.positions[bare_columns[j]]] = computed[i][j];
  }
}

void CachedEngine::block(Indices rows, Indices columns, BlockLines out, Pool& pool) {
  const std::vector<Share> column_shares = split(columns);
  for (const Share& row_share : split(rows)) {
    for (const Share& column_share : column_shares) {
      std::visit([&](auto lines) { block_part(row_share, column_share, lines, pool); }, out);
    }
  }
}

template <class T>
void CachedEngine::product_part(const Share& targets, Indices sources, Weights weights,
                                std::span<double> out, Pool& pool) {
  const Index size = length(targets.segment), count = std::ssize(targets.rows);
  std::vector<double> sums(round_up(size, simd::kPadding));
  if (cache_.full()) {
    RowCache::Pins pins;
    const Index missing = std::ranges::count(find<T>(sources, targets.segment, pins), nullptr);
    if (missing * size > std::ssize(sources) * count) {
      // Lines that will soon be evicted are not worth more than the values asked for.
      inner_->product(targets.rows, sources, weights, kPrecisionOf<T>, std::span(sums).first(count),
                      pool);
      for (Index i = 0; i < count; ++i) out[targets.positions[i]] = sums[i];
      return;
    }
  }
  for (Index first = 0; first < std::ssize(sources); first += kSourceBatch) {
    const Index taken = std::min(kSourceBatch, std::ssize(sources) - first);
    RowCache::Pins pins;
    std::vector<void*> lines = find<T>(sources.subspan(first, taken), targets.segment, pins);
    fill<T>(sources.subspan(first, taken), targets.segment, lines, pins, pool);
    std::vector<const T*> typed(taken);
    std::ranges::transform(lines, typed.begin(), [](void* line) { return static_cast<T*>(line); });
    combine_lines<T>(typed, weights.subspan(first, taken), size, sums.data(), pool);
  }
  const Index start = starts_[targets.segment];
  for (Index i = 0; i < count; ++i) out[targets.positions[i]] = sums[targets.rows[i] - start];
}

void CachedEngine::product(Indices targets, Indices sources, Weights weights, Precision precision,
                           std::span<double> out, Pool& pool) {
  for (const Share& share : split(targets)) {
    with_type(precision, [&]<class T>(T) { product_part<T>(share, sources, weights, out, pool); });
  }
}

void CachedEngine::exact_product(Indices targets, Indices sources, Weights weights,
                                 std::span<double> out, Pool& pool) {
  inner_->exact_product(targets, sources, weights, out, pool);
}

}  // namespace widemargin
