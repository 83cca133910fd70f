#pragma once

#include <memory>

#include "kernel/engine.hpp"
#include "kernel/row_cache.hpp"

namespace widemargin {

// Keeps the values of an engine that is slow to compute them. The unit is one source row against
// one segment: a run of rows of a single class. So class pairs share what they have in common, as
// do folds and values of C.
class CachedEngine : public Engine {
 public:
  // Class c has the rows from class_starts[c] to class_starts[c + 1].
  CachedEngine(std::unique_ptr<Engine> inner, Indices class_starts, double budget_bytes);

  // Whether a cache would save time, and its index would leave room for values.
  static bool pays(const Traits& traits, Indices class_starts, double budget_bytes);

  void block(Indices rows, Indices columns, BlockLines out, Pool& pool) override;
  void product(Indices targets, Indices sources, Weights weights, Precision precision,
               std::span<double> out, Pool& pool) override;
  void exact_product(Indices targets, Indices sources, Weights weights, std::span<double> out,
                     Pool& pool) override;

 private:
  // The members of a list of rows that lie in one segment.
  struct Share {
    Index segment;
    std::vector<Index> positions;
    std::vector<Index> rows;
  };

  std::vector<Share> split(Indices rows) const;
  Index length(Index segment) const { return starts_[segment + 1] - starts_[segment]; }
  template <class T>
  std::vector<Index> keys(Indices rows, Index segment) const;
  template <class T>
  std::vector<void*> find(Indices rows, Index segment, RowCache::Pins& pins);
  template <class T>
  void fill(Indices rows, Index segment, std::span<void*> lines, RowCache::Pins& pins, Pool& pool);
  template <class T>
  void block_part(const Share& rows, const Share& columns, Lines<T> out, Pool& pool);
  template <class T>
  void product_part(const Share& targets, Indices sources, Weights weights, std::span<double> out,
                    Pool& pool);

  const std::unique_ptr<Engine> inner_;
  const std::vector<Index> starts_;
  std::vector<Index> all_rows_;
  std::vector<std::int32_t> segment_of_;
  RowCache cache_;
};

}  // namespace widemargin
