#pragma once

#include <tuple>

#include "base/shelf.hpp"
#include "kernel/engine.hpp"
#include "kernel/tile_maker.hpp"

namespace widemargin {

// Computes kernel values from features, on the CPU. Its row i is row origins[i] of the matrix.
// It keeps the rows in float32, and embeds float64 rows as they are needed.
class FeatureEngine : public Engine {
 public:
  FeatureEngine(const Matrix& matrix, Indices origins, const Kernel& kernel, Pool& pool);

  void block(Indices rows, Indices columns, BlockLines out, Pool& pool) override;
  void product(Indices targets, Indices sources, Weights weights, Precision precision,
               std::span<double> out, Pool& pool) override;

  const Embedding& embedding() const { return embedding_; }
  std::span<const Row<float>> single_rows() const { return single_rows_; }

 private:
  template <class T>
  struct Selection {
    RowStore<T> store;
    std::vector<Index> origins;
  };
  template <class T>
  struct Scratch {
    explicit Scratch(const Embedding& embedding) : maker(embedding) {}
    TileMaker<T> maker;
    Selection<T> packed;
  };
  template <class T>
  struct Shelves {
    Shelf<Scratch<T>> scratch;
    Shelf<Selection<T>> sources;
  };

  void measure(Pool& pool);
  template <class T>
  std::span<const Row<T>> select(Indices rows, Selection<T>& out) const;
  template <class T, class Consume>
  void for_tiles(Indices packed, Indices sources, Pool& pool, const Consume& consume);

  const Matrix matrix_;
  const Indices origins_;
  const Embedding embedding_;
  std::vector<RowStore<float>> single_stores_;
  std::vector<Row<float>> single_rows_;
  std::tuple<Shelves<float>, Shelves<double>> shelves_;
};

}  // namespace widemargin
