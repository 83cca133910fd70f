#include "svm/probability.hpp"

#include "bindings/convert.hpp"

namespace widemargin {
namespace {

using Floats = Array<double>;

Floats as_table(const std::vector<double>& values, Index columns) {
  return Floats({std::ssize(values) / columns, columns}, values.data());
}

void require_pair_columns(const Floats& values, int classes) {
  require(values.ndim() == 2 && values.shape(1) == Index{classes} * (classes - Index{1}) / 2,
          "the values must have a column for each pair of classes");
}

Floats sigmoids_of(const Floats& values, const Floats& y, const Floats& weights, int classes,
                   int threads) {
  const std::vector<Sigmoid> sigmoids = run_released(threads, [&](Pool& pool) {
    return fit_sigmoids(elements(values), elements(y), elements(weights), classes, pool);
  });
  std::vector<double> table;
  for (const auto& [slope, offset] : sigmoids) table.insert(table.end(), {slope, offset});
  return as_table(table, 2);
}

Floats scores_of(const Floats& values, int classes, int threads) {
  require_pair_columns(values, classes);
  const auto score = [&](Pool& pool) { return class_scores(elements(values), classes, pool); };
  return as_table(run_released(threads, score), classes);
}

Floats probabilities_of(const Floats& values, int classes, const Floats& table, bool break_ties,
                        int threads, bool follow_vote) {
  require_pair_columns(values, classes);
  require(table.ndim() == 2 && table.shape(1) == 2, "a sigmoid has a slope and an offset");
  std::vector<Sigmoid> sigmoids;
  for (const double* line = table.data(); line != table.data() + table.size(); line += 2) {
    sigmoids.push_back({line[0], line[1]});
  }
  const auto couple = [&](Pool& pool) {
    return class_probabilities(elements(values), classes, sigmoids, break_ties, follow_vote, pool);
  };
  return as_table(run_released(threads, couple), classes);
}

}  // namespace

void bind_probability(py::module_& module) {
  using namespace py::literals;
  module.def("fit_sigmoids", &sigmoids_of, "values"_a, "y"_a, "weights"_a, "classes"_a,
             "threads"_a);
  module.def("class_scores", &scores_of, "values"_a, "classes"_a, "threads"_a);
  module.def("class_probabilities", &probabilities_of, "values"_a, "classes"_a, "sigmoids"_a,
             "break_ties"_a, "threads"_a, "follow_vote"_a = true);
}

}  // namespace widemargin
