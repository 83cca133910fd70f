#pragma once

#include "base/buffer.hpp"
#include "base/matrix.hpp"
#include "kernel/column_map.hpp"
#include "kernel/kernel.hpp"
#include "simd/routines.hpp"

namespace widemargin {

using simd::Row;

// Rows in the kernel's coordinates, with the memory that they point into.
template <class T>
struct RowStore {
  std::vector<Row<T>> rows;
  Buffer<T> values;
  Buffer<std::int32_t> columns;
};

// The map from the caller's rows to the kernel's: x -> scale * (x - centre), stored dense or sparse
// by how many non-zeros that leaves, whatever the caller's own layout.
//
// The centre is each column's median, which removes offsets that would cancel, ignores outliers,
// and leaves mostly empty columns as they are. It changes no distance kernel, and changes the
// linear kernel only by terms that the bias absorbs. Other kernels have none.
class Embedding {
 public:
  Embedding(const Matrix& matrix, const Kernel& kernel);

  // `matrix` may be another with the same columns. Throws on NaN and infinity.
  template <class T>
  void embed(const Matrix& matrix, Indices rows, RowStore<T>& out) const;

  const Kernel& kernel() const { return kernel_; }
  Index width() const { return columns_.width(); }
  bool sparse() const { return sparse_; }
  bool centred() const { return !centre_entries_.empty(); }
  // About how many terms a product has.
  double terms() const { return terms_; }
  // About how long a kernel value takes in single precision.
  double cycles() const;

 private:
  void find_centre(const Matrix& matrix, Indices sample);
  template <class T>
  void fill_dense(const Matrix& matrix, Index row, T* values) const;
  template <class T>
  Index fill_sparse(const Matrix& matrix, Index row, T* values, std::int32_t* columns,
                    double& unseen_norm) const;

  Kernel kernel_;
  double scale_;
  ColumnMap columns_;
  Entries centre_entries_;
  std::vector<double> centre_;
  bool sparse_ = true;
  double terms_ = 0;
};

}  // namespace widemargin
