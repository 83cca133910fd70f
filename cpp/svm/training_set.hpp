#pragma once

#include <memory>

#include "kernel/engine.hpp"
#include "kernel/gram_engine.hpp"
#include "svm/certificate.hpp"
#include "svm/labels.hpp"
#include "svm/start.hpp"

namespace widemargin {

struct Solution {
  SparseLines coefficients;  // A line for each problem solved, over the caller's rows.
  std::vector<Report> reports;
  // The own-problem table of decision values, if it was asked for.
  std::vector<double> values;
  Index table_columns = 1;
  std::uint64_t training_set = 0;  // Which one the values belong to.
};

struct FitRequest {
  Options options;
  bool exact_finish = true;
  bool keep_values = false;
  const Solution* start = nullptr;
  std::optional<std::vector<Index>> problems;  // All, unless listed.
  std::atomic<Index>* problems_done = nullptr;
};

// Distinct rows sorted by class, and a kernel engine on them that any number of fits share.
class TrainingSet {
 public:
  struct Resources {
    double cache_bytes = 0;
    int device = -1;  // A CUDA device, or the CPU.
  };

  // The matrix is borrowed. `y` holds class numbers, or targets if there are no classes.
  TrainingSet(const std::variant<Matrix, GramFunction>& data, std::span<const double> y,
              Index classes, const Kernel& kernel, const Resources& resources, Pool& pool);

  Solution fit(const Formulation& formulation, const FitRequest& request, Pool& pool) const;

 private:
  class ProblemFit;

  const std::uint64_t identity_;
  std::vector<Index> next_copy_;  // For each of the caller's rows, its next duplicate or -1.
  std::vector<Index> origins_;    // For each of the engine's rows, the first of its copies.
  std::vector<Index> engine_row_;
  Labels labels_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace widemargin
