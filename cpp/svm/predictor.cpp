#include "svm/predictor.hpp"

#include <cmath>

#include "simd/routines.hpp"
#include "solver/active_set.hpp"
#include "svm/engines.hpp"

namespace widemargin {
namespace {

constexpr Index kUndecided = -1;

}  // namespace

Predictor::Predictor(const std::variant<Matrix, Indices>& support, const SparseLines& coefficients,
                     std::vector<double> intercepts, Index classes, const Kernel& kernel,
                     int device)
    : intercepts_(std::move(intercepts)),
      classes_(classes),
      precomputed_(kernel.type == Kernel::kPrecomputed) {
  check_classes(classes);
  require(problems() == problem_count(classes), "there must be one intercept for each problem");
  const auto* vectors = std::get_if<Matrix>(&support);
  coefficients.check(problems(), vectors ? vectors->rows : std::ssize(std::get<Indices>(support)));
  for (Index problem = 0; problem < problems(); ++problem) {
    require(std::isfinite(intercepts_[problem]), "an intercept is NaN or infinite");
    error_growth_.push_back(error_growth(coefficients.values_of(problem)));
  }
  expansion_ = make_expansion(support, coefficients, kernel, device);
}

// Calls consume(batch, its rows, scratch), with the intercepts added.
template <class Consume>
void Predictor::for_batches(const Matrix& X, Indices rows, Precision precision, Pool& pool,
                            const Consume& consume) {
  const Expansion::Traits& traits = expansion_->traits();
  require(precomputed_ ? X.columns >= traits.columns : X.columns == traits.columns,
          "X has the wrong number of columns");
  // A short job is cut finer, so that every thread has a part.
  const Index share = round_up(ceil_div(std::ssize(rows), pool.threads()), simd::kPadding);
  const Index batch_rows =
      std::clamp(share, simd::kPadding, std::max(traits.batch_rows, simd::kPadding));
  pool.for_ranges(
      std::ssize(rows), grain_for(traits.row_cycles + 2.0 * problems(), batch_rows),
      [&](Index begin, Index end) {
        const auto scratch = scratch_.borrow();
        for (Index at = begin; at < end; at += batch_rows) {
          const Indices some = rows.subspan(at, std::min(batch_rows, end - at));
          const Index count = std::ssize(some), stride = round_up(count, simd::kPadding);
          const Expansion::Batch batch{scratch->sums.reserve(problems() * stride), stride,
                                       scratch->errors.reserve(stride)};
          std::fill_n(batch.sums, problems() * stride, 0);
          expansion_->evaluate(X, some, precision, batch);
          double poison = 0;
          for (Index problem = 0; problem < problems(); ++problem) {
            double* sums = batch.sums + problem * stride;
            for (Index i = 0; i < count; ++i) sums[i] += intercepts_[problem];
            for (Index i = 0; precision == Precision::kDouble && i < count; ++i) {
              if (!std::isfinite(sums[i])) poison = 1;
            }
          }
          require(poison == 0,
                  "decision values overflow float64: X is far outside the training data");
          consume(batch, some, *scratch);
        }
      });
}

void Predictor::decision_values(const Matrix& X, double* out, Pool& pool) {
  for_batches(X, others({}, X.rows), Precision::kDouble, pool,
              [&](const Expansion::Batch& batch, Indices rows, Scratch&) {
                // A few problems at a time, so that reads and writes both stay within cache lines.
                constexpr Index kTogether = 32;
                for (Index first = 0; first < problems(); first += kTogether) {
                  for (Index i = 0; i < std::ssize(rows); ++i) {
                    double* line = out + rows[i] * problems();
                    for (Index p = first; p < std::min(first + kTogether, problems()); ++p)
                      line[p] = batch.sums[p * batch.stride + i];
                  }
                }
              });
}

void Predictor::count_votes(const Expansion::Batch& batch, Indices rows, bool exact,
                            Scratch& scratch, Index* out) const {
  const Index count = std::ssize(rows), stride = batch.stride;
  // Counts are doubles so that the loop vectorises. `reach` includes the pairs in doubt.
  double* const wins = scratch.wins.reserve(classes_ * stride);
  double* const reach = scratch.reach.reserve(classes_ * stride);
  std::fill_n(wins, classes_ * stride, 0);
  std::fill_n(reach, classes_ * stride, classes_ - 1);
  if (exact) std::fill_n(batch.value_errors, count, 0);
  for (Index first = 0, problem = 0; first < classes_; ++first) {
    for (Index second = first + 1; second < classes_; ++second, ++problem) {
      const double* __restrict values = batch.sums + problem * stride;
      double* __restrict first_wins = wins + first * stride, * __restrict second_wins =
                                                                 wins + second * stride;
      double* __restrict first_reach = reach + first * stride, * __restrict second_reach =
                                                                   reach + second * stride;
      const double growth = exact ? 0 : error_growth_[problem];
      for (Index i = 0; i < count; ++i) {
        const double error = growth * batch.value_errors[i];
        const double won = values[i] > error ? 1 : 0, lost = values[i] <= -error ? 1 : 0;
        first_wins[i] += won;
        second_reach[i] -= won;
        second_wins[i] += lost;
        first_reach[i] -= lost;
      }
    }
  }
  for (Index i = 0; i < count; ++i) {
    Index best = 0;
    for (Index c = 1; c < classes_; ++c) {
      if (wins[c * stride + i] > wins[best * stride + i]) best = c;
    }
    bool certain = exact || std::isfinite(batch.value_errors[i]);
    for (Index c = 0; c < classes_; ++c) {
      certain &= c == best || reach[c * stride + i] + (c < best) <= wins[best * stride + i];
    }
    out[rows[i]] = certain ? best : kUndecided;
  }
}

void Predictor::vote(const Matrix& X, Index* out, Pool& pool) {
  require(classes_ > 0, "only a classifier votes");
  std::vector<Index> rows = others({}, X.rows);
  for (Precision precision : {Precision::kSingle, Precision::kDouble}) {
    if (precision == Precision::kSingle && !expansion_->traits().has_single) continue;
    for_batches(X, rows, precision, pool,
                [&](const Expansion::Batch& batch, Indices some, Scratch& scratch) {
                  count_votes(batch, some, precision == Precision::kDouble, scratch, out);
                });
    std::erase_if(rows, [&](Index row) { return out[row] != kUndecided; });
  }
}

}  // namespace widemargin
