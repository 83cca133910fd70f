#pragma once

#include "kernel/embedding.hpp"
#include "simd/dispatch.hpp"

namespace widemargin {

// Sums over sources run in the kernel's own precision for this many at a time, and in float64
// beyond. Every engine groups alike, so a cached product has the bits of a recomputed one.
inline constexpr Index kSourceGroup = 24;

// Computes kernel values a tile at a time: a few rows are packed into SIMD lanes, and any number of
// source rows then stream past them. One thread uses it at a time.
template <class T>
class TileMaker {
 public:
  using Rows = std::span<const Row<T>>;

  explicit TileMaker(const Embedding& embedding);

  // How many rows it packs, which is also the length of a tile's lines.
  static Index lanes() { return simd::routines<T>().lanes; }

  // The rows must stay in place while tiles are computed against them.
  void pack(const Matrix& matrix, Rows rows);

  // Returns a line for each source. The next call overwrites it.
  const T* compute(const Matrix& matrix, Rows sources);

 private:
  void scatter();
  const Row<T>* keep_packed_columns(Rows sources);
  void redo_far_pairs(const Matrix& matrix, Rows sources);

  const Embedding& embedding_;
  const simd::Routines<T>& routines_ = simd::routines<T>();

  const Matrix* packed_matrix_ = nullptr;
  Rows packed_;
  Buffer<T> panel_, half_norms_, tile_;
  std::vector<Index> far_lanes_;

  // A wide sparse panel has lines only for the columns that its rows use; line 0 means none.
  std::vector<std::int32_t> line_of_column_, packed_columns_;
  std::vector<Index> filled_;
  RowStore<T> narrowed_;
  Entries left_, right_;
};

}  // namespace widemargin
