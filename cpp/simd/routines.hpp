// The inner loops, as a table of functions that target.cpp fills once for each instruction set.
// This header holds only plain data: the linker could hand an AVX2 copy of any inline function
// here to callers on every CPU.
#pragma once

#include <cstdint>

namespace widemargin::simd {

using Index = std::int64_t;

// Arrays that the routines sweep are padded to this many elements, the widest vector.
inline constexpr Index kPadding = 16;

// A row in the kernel's own coordinates. Dense rows have no `columns`, and are followed by at least
// kPadding readable elements.
template <class T>
struct Row {
  const T* values;
  const std::int32_t* columns;
  std::int32_t count;
  T half_norm;   // Half of the row's product with itself.
  Index origin;  // Its number in the caller's matrix.
};

// What two rows have in common. `overlap` sums min(|a|, |b|) where the signs agree, and stands to
// the L1 distance as the dot product does to the squared L2 distance. Both ignore zeros.
enum Product { kDot, kOverlap };

// A tile has a line for each source row, holding its values against `Routines::lanes` packed rows,
// of which the first `lanes` are in use.
template <class T>
struct Tile {
  T* values;
  const Row<T>* sources;
  Index count;
  Index lanes;
};

template <class T>
struct Pick {
  Index position;
  T value;
};

// One step of SMO sees the block through these. A penalty is zero where a variable has room to move
// that way, and infinite elsewhere.
template <class T>
struct Sweep {
  T* residual;
  const T* diagonal;
  const T* rise_penalty;
  const T* fall_penalty;
  Index size;
};

template <class T>
struct Routines {
  Index lanes;

  // Transposes dense rows into a panel of round_up(width, kPadding) * lanes elements.
  void (*pack)(const Row<T>* rows, Index count, T* panel);
  // Fill a tile with products. It needs room for five more lines. A sparse panel has a line of
  // `lanes` values for each column.
  void (*dense_products[2])(const Tile<T>& tile, const T* panel);
  void (*sparse_products[2])(const Tile<T>& tile, const T* panel);
  // Turn products into kernel values, in place.
  void (*exponential)(const Tile<T>& tile, const T* lane_half_norms);
  void (*power)(const Tile<T>& tile, T shift, int degree);
  void (*hyperbolic_tangent)(const Tile<T>& tile, T shift);
  // out[k] += sum_s weights[s] * lines[s][offset + k], for k below `size` rounded up to kPadding.
  void (*combine)(const T* const* lines, const T* weights, Index count, Index offset, Index size,
                  double* out);

  // residual -= step * (rising - falling); then the largest residual with room to rise.
  Pick<T> (*step_and_pick)(const Sweep<T>& sweep, const T* rising, const T* falling, T step);
  // The variable whose fall, paired with `top`'s rise, gains most; and the largest difference.
  Pick<T> (*pick_partner)(const Sweep<T>& sweep, const T* line, Pick<T> top, T least_curvature);
};

// Dense linear algebra in float64. Nothing here needs padding.
struct Algebra {
  double (*dot)(const double* a, const double* b, Index size);
  // y += factor * x
  void (*add_scaled)(double factor, const double* x, double* y, Index size);
  // (a, b) = (cosine * a + sine * b, cosine * b - sine * a)
  void (*rotate)(double cosine, double sine, double* a, double* b, Index size);
  // C[i][j] -= sum_k A[k][i] * B[k][j], where A and B share a stride.
  void (*subtract_products)(const double* A, const double* B, Index stride, Index depth, double* C,
                            Index c_stride, Index rows, Index columns);
};

struct InstructionSet {
  const char* name;
  Routines<float> single;
  Routines<double> twice;
  Algebra algebra;
};

}  // namespace widemargin::simd
