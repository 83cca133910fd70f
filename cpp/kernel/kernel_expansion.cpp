#include <mutex>
#include <numeric>
#include <tuple>

#include "base/shelf.hpp"
#include "kernel/expansion.hpp"
#include "kernel/tile_maker.hpp"

namespace widemargin {
namespace {

// Each support vector's kernel values are computed once, and added to all the problems that use it.
class KernelExpansion : public Expansion {
 public:
  KernelExpansion(const Matrix& support, const SparseLines& coefficients, const Kernel& kernel);

  void evaluate(const Matrix& X, Indices rows, Precision precision, const Batch& out) override {
    with_type(precision, [&]<class T>(T) { evaluate<T>(X, rows, out); });
  }

 private:
  // The terms that one problem takes from one chunk of support vectors.
  struct Run {
    Index problem, first, count;
  };
  template <class T>
  struct Scratch {
    explicit Scratch(const Embedding& embedding) : maker(embedding) {}
    TileMaker<T> maker;
    RowStore<T> store;
    std::vector<const T*> lines;
  };
  // What a precision needs, made when it is first used.
  template <class T>
  struct Prepared {
    std::once_flag once;
    RowStore<T> support;
    std::vector<T> weights;
    double largest_half_norm = 0;
    Shelf<Scratch<T>> scratch;
  };

  template <class T>
  Prepared<T>& prepared();
  template <class T>
  void evaluate(const Matrix& X, Indices rows, const Batch& out);

  const Matrix support_;
  const Embedding embedding_;
  const Index chunk_;
  std::vector<std::vector<Run>> runs_;  // By chunk.
  std::vector<std::uint8_t> line_;      // Each term's support vector, within its chunk.
  std::vector<double> weights_;
  std::tuple<Prepared<float>, Prepared<double>> prepared_;
};

// With many problems, each takes few terms from a chunk, so chunks are longer.
KernelExpansion::KernelExpansion(const Matrix& support, const SparseLines& coefficients,
                                 const Kernel& kernel)
    : support_(support),
      embedding_(support, kernel),
      chunk_(coefficients.lines() > 3 ? 8 * kSourceGroup : 2 * kSourceGroup),
      runs_(ceil_div(support.rows, chunk_)),
      line_(coefficients.values.size()),
      weights_(coefficients.values.size()) {
  std::vector<Index> next(runs_.size() + 1);
  for (Index column : coefficients.columns) ++next[column / chunk_ + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index problem = 0; problem < coefficients.lines(); ++problem) {
    for (Index at = coefficients.starts[problem]; at < coefficients.starts[problem + 1]; ++at) {
      const Index chunk = coefficients.columns[at] / chunk_, term = next[chunk]++;
      std::vector<Run>& runs = runs_[chunk];
      if (runs.empty() || runs.back().problem != problem) runs.push_back({problem, term, 0});
      ++runs.back().count;
      line_[term] = static_cast<std::uint8_t>(coefficients.columns[at] % chunk_);
      weights_[term] = coefficients.values[at];
    }
  }
  // Smaller weights are lost beside the error bound of the largest; larger ones overflow.
  double largest = 0;
  for (double weight : weights_) largest = std::max(largest, std::abs(weight));
  // The sums of one batch stay within a few megabytes where they can.
  constexpr Index kManyProblems = 1 << 14;
  traits_ = {.columns = support.columns,
             .batch_rows =
                 coefficients.lines() > kManyProblems ? simd::kPadding : TileMaker<float>::lanes(),
             .row_cycles = support.rows * embedding_.cycles() + weights_.size() / 8.0 +
                           2 * embedding_.terms(),
             .has_single = fits_single(largest)};
}

template <class T>
KernelExpansion::Prepared<T>& KernelExpansion::prepared() {
  Prepared<T>& own = std::get<Prepared<T>>(prepared_);
  std::call_once(own.once, [&] {
    std::vector<Index> all(support_.rows);
    std::iota(all.begin(), all.end(), 0);
    embedding_.embed(support_, all, own.support);
    own.weights.assign(weights_.begin(), weights_.end());
    for (const Row<T>& row : own.support.rows) {
      own.largest_half_norm = std::max<double>(own.largest_half_norm, row.half_norm);
    }
  });
  return own;
}

template <class T>
void KernelExpansion::evaluate(const Matrix& X, Indices rows, const Batch& out) {
  Prepared<T>& own = prepared<T>();
  const auto scratch = own.scratch.borrow(embedding_);
  const simd::Routines<T>& routines = simd::routines<T>();
  const std::span<const Row<T>> support = own.support.rows;
  for (Index at = 0; at < std::ssize(rows); at += routines.lanes) {
    const Index used = std::min(routines.lanes, std::ssize(rows) - at);
    embedding_.embed(X, rows.subspan(at, used), scratch->store);
    scratch->maker.pack(X, scratch->store.rows);
    for (Index chunk = 0; chunk < std::ssize(runs_); ++chunk) {
      const Index first = chunk * chunk_;
      const T* tile = scratch->maker.compute(
          support_, support.subspan(first, std::min(chunk_, support_.rows - first)));
      scratch->lines.resize(chunk_);
      const T** const lines = scratch->lines.data();
      for (const Run& run : runs_[chunk]) {
        for (Index i = 0; i < run.count; ++i)
          lines[i] = tile + line_[run.first + i] * routines.lanes;
        routines.combine(lines, &own.weights[run.first], run.count, 0, used,
                         out.sums + run.problem * out.stride + at);
      }
    }
    for (Index i = 0; kPrecisionOf<T> == Precision::kSingle && i < used; ++i) {
      const Row<T>& row = scratch->store.rows[i];
      out.value_errors[at + i] = embedding_.kernel().error(Precision::kSingle, row.half_norm,
                                                           own.largest_half_norm, row.count);
    }
  }
}

}  // namespace

std::unique_ptr<Expansion> kernel_expansion(const Matrix& support, const SparseLines& coefficients,
                                            const Kernel& kernel) {
  return std::make_unique<KernelExpansion>(support, coefficients, kernel);
}

}  // namespace widemargin
