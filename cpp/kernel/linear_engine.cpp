#include "kernel/linear_engine.hpp"

#include "base/exact_sum.hpp"

namespace widemargin {

std::vector<double> sum_rows(const Matrix& matrix, const ColumnMap& columns, Indices rows,
                             Weights weights, Pool& pool) {
  // Each part has a whole w of its own, so there are few.
  constexpr Index kMostParts = 16;
  constexpr double kTermCycles = 8;
  const Index count = std::ssize(rows), width = columns.width();
  const double stored = std::max(matrix.stored_per_row(), 1.0);
  const Index grain = std::max({grain_for(kTermCycles * stored), ceil_div(count, kMostParts),
                                static_cast<Index>(4 * width / stored)});
  std::vector<std::vector<ExactSum>> parts(ceil_div(count, grain));
  pool.for_ranges(count, grain, [&](Index begin, Index end) {
    std::vector<ExactSum> sums(width);
    for (Index j = begin; j < end; ++j) {
      matrix.for_entries(rows[j], [&, weight = weights[j]](Index k, double x) {
        if (x != 0) sums[columns.find(k)].add_product(weight, x);
      });
    }
    parts[begin / grain] = std::move(sums);
  });
  std::vector<double> w(width);
  for (Index k = 0; k < width; ++k) {
    ExactSum sum;
    for (const std::vector<ExactSum>& part : parts) {
      sum.add(part[k].high);
      sum.low += part[k].low;
    }
    w[k] = sum.value();
  }
  return w;
}

LinearEngine::LinearEngine(std::unique_ptr<Engine> blocks, const Matrix& matrix, Indices origins)
    : blocks_(std::move(blocks)), matrix_(matrix), origins_(origins), columns_(matrix) {
  traits_ = blocks_->traits();
  traits_.explicit_weights = true;
  traits_.product_cycles = 3 * matrix.stored_per_row();
}

void LinearEngine::block(Indices rows, Indices columns, BlockLines out, Pool& pool) {
  blocks_->block(rows, columns, out, pool);
}

void LinearEngine::product(Indices targets, Indices sources, Weights weights, Precision,
                           std::span<double> out, Pool& pool) {
  std::vector<Index> rows(sources.size());
  std::ranges::transform(sources, rows.begin(), [&](Index i) { return origins_[i]; });
  const std::vector<double> w = sum_rows(matrix_, columns_, rows, weights, pool);
  pool.for_ranges(std::ssize(targets), grain_for(traits_.product_cycles),
                  [&](Index begin, Index end) {
                    for (Index i = begin; i < end; ++i)
                      out[i] = row_times(matrix_, origins_[targets[i]], columns_, w);
                  });
}

}  // namespace widemargin
