// Expansions that compute no kernel values.
#include "kernel/embedding.hpp"
#include "kernel/expansion.hpp"
#include "kernel/linear_engine.hpp"

namespace widemargin {
namespace {

constexpr Index kBatchRows = 64;

// Calls take(problem, w) with w by position in `columns`.
template <class Take>
void for_weights(const Matrix& support, const ColumnMap& columns, const SparseLines& coefficients,
                 Take take) {
  Pool pool(1);
  for (Index problem = 0; problem < coefficients.lines(); ++problem) {
    take(problem, sum_rows(support, columns, coefficients.columns_of(problem),
                           coefficients.values_of(problem), pool));
  }
}

class LinearExpansion : public Expansion {
 public:
  LinearExpansion(const Matrix& support, ColumnMap columns, const SparseLines& coefficients)
      : columns_(std::move(columns)),
        problems_(coefficients.lines()),
        weights_(columns_.width() * problems_) {
    for_weights(support, columns_, coefficients, [&](Index problem, const std::vector<double>& w) {
      for (Index k = 0; k < std::ssize(w); ++k) weights_[k * problems_ + problem] = w[k];
    });
    traits_ = {support.columns, kBatchRows, (3 + problems_ / 2.0) * support.stored_per_row(),
               false};
  }

  void evaluate(const Matrix& X, Indices rows, Precision, const Batch& out) override {
    std::vector<double> sums(problems_);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      check_finite(X, rows[i]);
      if (problems_ == 1) {
        out.sums[i] = row_times(X, rows[i], columns_, weights_);
        continue;
      }
      std::ranges::fill(sums, 0);
      X.for_entries(rows[i], [&](Index k, double x) {
        const Index position = columns_.find(k);
        if (x == 0 || position < 0) return;
        for (Index p = 0; p < problems_; ++p) sums[p] += x * weights_[position * problems_ + p];
      });
      for (Index p = 0; p < problems_; ++p) out.sums[p * out.stride + i] = sums[p];
    }
  }

 private:
  const ColumnMap columns_;
  const Index problems_;
  std::vector<double> weights_;  // Column by column.
};

class GramExpansion : public Expansion {
 public:
  GramExpansion(Indices support, const SparseLines& coefficients) : terms_(coefficients) {
    for (Index column : support) {
      require(column >= 0 && column < std::numeric_limits<Index>::max(),
              "a support vector's number is out of range");
      traits_.columns = std::max(traits_.columns, column + 1);
    }
    for (Index& column : terms_.columns) column = support[column];
    traits_.batch_rows = kBatchRows;
    traits_.row_cycles = traits_.columns + 3.0 * terms_.values.size();
  }

  void evaluate(const Matrix& X, Indices rows, Precision, const Batch& out) override {
    require(!X.sparse, "a precomputed kernel matrix must be dense");
    for (Index i = 0; i < std::ssize(rows); ++i) {
      check_finite(X, rows[i]);
      for (Index p = 0; p < terms_.lines(); ++p) {
        double sum = 0;
        for (Index at = terms_.starts[p]; at < terms_.starts[p + 1]; ++at) {
          sum += terms_.values[at] * X.at(rows[i], terms_.columns[at]);
        }
        out.sums[p * out.stride + i] = sum;
      }
    }
  }

 private:
  SparseLines terms_;
};

}  // namespace

std::unique_ptr<Expansion> linear_expansion(const Matrix& support,
                                            const SparseLines& coefficients) {
  ColumnMap columns(support);
  constexpr double kAlwaysAffordable = 1 << 20;
  const double size = static_cast<double>(columns.width()) * coefficients.lines();
  const double model_size = support.stored() + std::ssize(coefficients.values);
  // Kernel values of centred rows are not the model's, and those of offset rows would cancel.
  if (size > std::max(kAlwaysAffordable, 2 * model_size) &&
      !Embedding(support, {Kernel::kLinear}).centred()) {
    return nullptr;
  }
  return std::make_unique<LinearExpansion>(support, std::move(columns), coefficients);
}

std::unique_ptr<Expansion> gram_expansion(Indices support, const SparseLines& coefficients) {
  return std::make_unique<GramExpansion>(support, coefficients);
}

SparseLines linear_weights(const Matrix& support, const SparseLines& coefficients) {
  const ColumnMap columns(support);
  SparseLines weights;
  for_weights(support, columns, coefficients, [&](Index, const std::vector<double>& w) {
    for (Index k = 0; k < std::ssize(w); ++k) {
      if (w[k] != 0) weights.push(columns.original(k), w[k]);
    }
    weights.end_line();
  });
  return weights;
}

}  // namespace widemargin
