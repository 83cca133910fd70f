#include "svm/training_set.hpp"

#include <cmath>

#include "solver/solver.hpp"
#include "svm/duplicates.hpp"
#include "svm/engines.hpp"

namespace widemargin {
namespace {

// Up to this many distinct rows, a fit always ends at the optimum. Beyond, it does where that takes
// a tenth of the fit plus about a millisecond.
constexpr Index kAlwaysExactRows = 1000;
constexpr double kFinishCycles = 3e6;

std::atomic<std::uint64_t> last_identity = 0;

}  // namespace

// One pair of classes, or a whole regression: from the caller's rows to the solver's and back.
class TrainingSet::ProblemFit {
 public:
  ProblemFit(const TrainingSet& set, const Formulation& formulation,
             const std::vector<double>& weights, Index problem)
      : set_(set), formulation_(formulation), pair_(set.labels_.pair(problem)) {
    set.labels_.for_items(pair_, [&](Index row, double y, Index) {
      if (weights[row] > 0) {
        members_.add(row, y, weights[row]);
      } else {
        held_out_.push_back(row);
      }
    });
  }

  Report solve(const Options& options, const Solution* start, Index line, Pool& pool) {
    Engine& engine = *set_.engine_;
    const Reduction reduction = reduce(formulation_, members_, engine.traits().magnitude);
    Point point = start ? warm_start(reduction, earlier(*start, line), engine, options.tol, pool)
                        : cold_start(reduction);
    Summary summary = widemargin::solve(reduction.problem, std::move(point), engine, options, pool);
    try {
      machine_ = interpret(formulation_, reduction, summary);
    } catch (ZeroMargin& error) {
      error.first_class = pair_.first;
      error.second_class = pair_.second;
      for (Index& row : error.rows) row = first_weighted_copy(row);
      throw;
    }
    Report report = certify(formulation_, members_, machine_, summary.status, summary.iterations,
                            summary.tolerance);
    require(std::isfinite(report.intercept) && !std::isnan(report.duality_gap),
            "the solution overflows float64: scale the features and targets, or lower C");
    // The solver met the tolerance, and the model's own float64 form cannot.
    if (report.status == static_cast<Index>(Status::kViolated))
      report.status = static_cast<Index>(Status::kStalled);
    return report;
  }

  // The support vectors by the caller's rows. Duplicates are filled to their bounds in turn.
  Entries support() const {
    Entries entries;
    const double unit_bound = formulation_.bound(machine_.implied);
    for (Index i = 0; i < members_.size(); ++i) {
      double left = std::abs(machine_.coefficient[i]);
      const double dust = 1e-13 * left;
      for (Index row = set_.origins_[members_.row[i]]; row >= 0 && left > dust;
           row = set_.next_copy_[row]) {
        if (formulation_.weights[row] == 0) continue;
        const double bound = unit_bound * formulation_.weights[row];
        const double share = left >= bound - dust ? bound : left;
        entries.emplace_back(row, std::copysign(share, machine_.coefficient[i]));
        left -= share;
      }
    }
    std::ranges::sort(entries);
    return entries;
  }

  void write_values(double tol, std::vector<double>& table, Pool& pool) const {
    std::vector<Index> sources;
    std::vector<double> weights, sums(held_out_.size());
    for (Index i = 0; i < members_.size(); ++i) {
      write_value(members_.row[i], machine_.value[i], table);
      if (machine_.coefficient[i] != 0)
        sources.push_back(members_.row[i]), weights.push_back(machine_.coefficient[i]);
    }
    if (held_out_.empty()) return;
    Engine& engine = *set_.engine_;
    engine.product(held_out_, sources, weights, precision_for(engine.traits(), weights, tol), sums,
                   pool);
    for (Index i = 0; i < std::ssize(held_out_); ++i)
      write_value(held_out_[i], sums[i] + machine_.intercept, table);
  }

 private:
  // Where the caller's row has its value for this problem in an own-problem table.
  Index cell(Index engine_row, Index row) const {
    const Labels& labels = set_.labels_;
    if (labels.classes == 0) return row;
    const bool in_first = engine_row < labels.starts[pair_.first + 1];
    return row * labels.table_columns() + (in_first ? pair_.second - 1 : pair_.first);
  }

  void write_value(Index engine_row, double value, std::vector<double>& table) const {
    for (Index row = set_.origins_[engine_row]; row >= 0; row = set_.next_copy_[row])
      table[cell(engine_row, row)] = value;
  }

  Index first_weighted_copy(Index engine_row) const {
    Index row = set_.origins_[engine_row];
    while (formulation_.weights[row] == 0) row = set_.next_copy_[row];
    return row;
  }

  Earlier earlier(const Solution& start, Index line) const {
    Earlier result{std::vector<double>(members_.size()), {}, {}, {}};
    const Indices rows = start.coefficients.columns_of(line);
    for (Index j = 0; j < std::ssize(rows); ++j) {
      const Index row = set_.engine_row_[rows[j]];
      const double coefficient = start.coefficients.values_of(line)[j];
      if (const auto found = std::ranges::lower_bound(members_.row, row);
          found != members_.row.end() && *found == row) {
        result.coefficient[found - members_.row.begin()] += coefficient;
      } else {
        result.lost_rows.push_back(row);
        result.lost_coefficients.push_back(coefficient);
      }
    }
    if (start.training_set != set_.identity_) return result;
    for (Index row : members_.row) {
      result.sum.push_back(start.values[cell(row, set_.origins_[row])] -
                           start.reports[line].intercept);
    }
    return result;
  }

  const TrainingSet& set_;
  const Formulation& formulation_;
  const Labels::Pair pair_;
  Members members_;
  std::vector<Index> held_out_;
  Machine machine_;
};

TrainingSet::TrainingSet(const std::variant<Matrix, GramFunction>& data, std::span<const double> y,
                         Index classes, const Kernel& kernel, const Resources& resources,
                         Pool& pool)
    : identity_(++last_identity), next_copy_(y.size(), -1), engine_row_(y.size()) {
  check_labels(y, classes);
  require(resources.cache_bytes >= 0, "the cache size must not be negative");
  if (const Matrix* matrix = std::get_if<Matrix>(&data)) {
    require(matrix->rows == std::ssize(y), "X and y have different numbers of rows");
    if (kernel.type != Kernel::kPrecomputed) next_copy_ = link_duplicates(*matrix, y, pool);
  }
  std::vector<std::uint8_t> is_copy(y.size());
  for (Index row = 0; row < std::ssize(y); ++row) {
    if (!is_copy[row]) origins_.push_back(row);
    if (next_copy_[row] >= 0) is_copy[next_copy_[row]] = true;
  }
  labels_ = sort_by_class(y, classes, origins_);
  for (Index own = 0; own < std::ssize(origins_); ++own) {
    for (Index row = origins_[own]; row >= 0; row = next_copy_[row]) engine_row_[row] = own;
  }
  engine_ = make_engine(data, origins_, labels_, kernel, resources, pool);
}

Solution TrainingSet::fit(const Formulation& formulation, const FitRequest& request,
                          Pool& pool) const {
  const Index rows = std::ssize(engine_row_), all_problems = problem_count(labels_.classes);
  const Index count = request.problems ? std::ssize(*request.problems) : all_problems;
  require(formulation.classifies() == (labels_.classes > 0),
          "the formulation does not suit the labels");
  require(std::ssize(formulation.weights) == rows, "there must be one weight for each row");
  require(request.options.tol > 0 && request.options.tol < kInfinity,
          "tol must be positive and finite");
  if (request.start) request.start->coefficients.check(count, rows);

  std::vector<double> weights(origins_.size());
  for (Index row = 0; row < rows; ++row) weights[engine_row_[row]] += formulation.weights[row];
  const Index weighted = std::ssize(weights) - std::ranges::count(weights, 0);
  Options options = request.options;
  options.finish_cycles = !request.exact_finish          ? -1
                          : weighted <= kAlwaysExactRows ? kInfinity
                                                         : kFinishCycles / all_problems;

  Solution solution{{}, std::vector<Report>(count), {}, labels_.table_columns(), 0};
  if (request.keep_values) solution.values.resize(rows * solution.table_columns);
  if (request.keep_values && !request.problems) solution.training_set = identity_;
  std::vector<Entries> support(count);
  pool.for_each(count, [&](Index line) {
    const Index problem = request.problems ? (*request.problems)[line] : line;
    require(problem >= 0 && problem < all_problems, "a problem's number is out of range");
    ProblemFit fit(*this, formulation, weights, problem);
    solution.reports[line] = fit.solve(options, request.start, line, pool);
    support[line] = fit.support();
    if (request.keep_values) fit.write_values(options.tol, solution.values, pool);
    if (request.problems_done) ++*request.problems_done;
  });
  for (const Entries& entries : support) {
    for (const auto& [row, coefficient] : entries) solution.coefficients.push(row, coefficient);
    solution.coefficients.end_line();
  }
  return solution;
}

}  // namespace widemargin
