#include <pybind11/stl.h>

#include "bindings/convert.hpp"
#include "svm/training_set.hpp"
#include "svm/variance.hpp"

namespace widemargin {
namespace {

using namespace py::literals;

// Keeps what the training set borrows.
struct HeldTrainingSet {
  py::object source;
  std::optional<HeldMatrix> matrix;
  std::unique_ptr<TrainingSet> set;
};

GramFunction to_gram_function(py::handle function) {
  return [function](Indices rows, Indices columns, double* out) {
    const py::gil_scoped_acquire acquire;
    const Array<double> block(function(Array<Index>(std::ssize(rows), rows.data()),
                                       Array<Index>(std::ssize(columns), columns.data())));
    require(
        block.ndim() == 2 && block.shape(0) == std::ssize(rows) &&
            block.shape(1) == std::ssize(columns),
        "the kernel function must return a matrix with a row for each row of its first argument "
        "and a column for each of its second");
    require(std::all_of(block.data(), block.data() + block.size(),
                        [](double x) { return std::isfinite(x); }),
            "the kernel function returned NaN or infinity");
    std::copy_n(block.data(), block.size(), out);
  };
}

HeldTrainingSet open_training_set(const py::object& X, const Array<double>& y, Index classes,
                                  const Kernel& kernel, double cache_bytes, int threads,
                                  int device) {
  HeldTrainingSet held{X, {}, {}};
  std::variant<Matrix, GramFunction> data;
  if (PyCallable_Check(X.ptr())) {
    data = to_gram_function(X);
  } else {
    data = held.matrix.emplace(X).view;
  }
  const std::vector<double> labels = to_vector(y);
  held.set = run_released(threads, [&](Pool& pool) {
    return std::make_unique<TrainingSet>(data, labels, classes, kernel,
                                         TrainingSet::Resources{cache_bytes, device}, pool);
  });
  return held;
}

Solution fit(const HeldTrainingSet& held, const Formulation& formulation, double tol, int threads,
             bool shrinking, bool exact_finish, Index max_iter, double max_time,
             const py::object& start, bool keep_values, const std::optional<Array<Index>>& problems,
             const py::object& report_progress) {
  Progress progress;
  std::atomic<Index> problems_done = 0;
  FitRequest request{.options = {.tol = tol, .shrinking = shrinking, .progress = &progress},
                     .exact_finish = exact_finish,
                     .keep_values = keep_values,
                     .problems = {},
                     .problems_done = &problems_done};
  if (max_iter >= 0) request.options.max_iterations = max_iter;
  require(max_time >= 0, "max_time must not be negative");
  constexpr double kForever = 1e9;  // Seconds; much more would overflow the clock.
  if (max_time < kForever) {
    request.options.deadline = std::chrono::steady_clock::now() +
                               std::chrono::microseconds(static_cast<Index>(max_time * 1e6));
  }
  Solution given;
  if (py::isinstance<Solution>(start)) {
    request.start = &start.cast<const Solution&>();
  } else if (!start.is_none()) {
    given.coefficients = to_lines(start);
    request.start = &given;
  }
  if (problems) request.problems = to_vector(*problems);

  const auto poll = [&] {
    const py::gil_scoped_acquire acquire;
    check_signals();
    if (report_progress.is_none()) return;
    const py::object stop = report_progress(problems_done.load(), progress.iterations.load(),
                                            progress.violation.load());
    if (py::bool_(stop)) progress.stop = true;
  };
  return run_released(
      threads, [&](Pool& pool) { return held.set->fit(formulation, request, pool); }, poll);
}

py::tuple certify_values(const Array<double>& y, Index classes, const Formulation& formulation,
                         const py::object& coefficients, const Array<Report>& given,
                         const Array<double>& values) {
  require(values.ndim() == 2, "the decision values have the wrong shape");
  std::vector<Report> reports = to_vector(given);
  std::vector<double> slacks(values.size());
  certify_model(to_vector(y), classes, formulation, to_lines(coefficients),
                {values.data(), values.data() + values.size()}, reports, slacks);
  return py::make_tuple(to_array(reports),
                        to_array(slacks).reshape({values.shape(0), values.shape(1)}));
}

void bind_zero_margin(py::module_& module) {
  static const py::handle type =
      py::exception<ZeroMargin>(module, "ZeroMarginError", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ZeroMargin& error) {
      py::set_error(type, py::make_tuple(error.first_class, error.second_class,
                                         to_array(error.rows), to_array(error.weights)));
    }
  });
}

}  // namespace

void bind_training(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(Report, status, iterations, intercept, implied, squared_norm,
                       primal_objective, dual_objective, duality_gap, stationarity,
                       primal_feasibility, dual_feasibility, complementary_slackness, violation,
                       tolerance);
  module.attr("STATUSES") = py::tuple(py::cast(kStatusNames));
  bind_zero_margin(module);

  py::class_<Kernel>(module, "Kernel")
      .def(py::init(&Kernel::named), "name"_a, "gamma"_a = 0.0, "coef0"_a = 0.0, "degree"_a = 0);
  py::class_<Formulation>(module, "Formulation")
      .def(py::init([](const std::string& name, const Array<double>& weights, double C, double nu,
                       double epsilon) {
             return Formulation::named(name, to_vector(weights), C, nu, epsilon);
           }),
           "name"_a, "weights"_a, "C"_a = 1.0, "nu"_a = 0.5, "epsilon"_a = 0.1);
  py::class_<Solution>(module, "Solution")
      .def_property_readonly("coefficients",
                             [](const Solution& self) { return to_tuple(self.coefficients); })
      .def_property_readonly("reports", [](const Solution& self) { return to_array(self.reports); })
      .def_property_readonly("values", [](const Solution& self) {
        return to_array(self.values)
            .reshape({std::ssize(self.values) / self.table_columns, self.table_columns});
      });
  py::class_<HeldTrainingSet>(module, "TrainingSet")
      .def(py::init(&open_training_set), "X"_a, "y"_a, "classes"_a, "kernel"_a, py::kw_only(),
           "cache_bytes"_a, "threads"_a, "device"_a = -1)
      .def("fit", &fit, "formulation"_a, py::kw_only(), "tol"_a, "threads"_a, "shrinking"_a = true,
           "exact_finish"_a = true, "max_iter"_a = -1, "max_time"_a = kInfinity,
           "start"_a = py::none(), "keep_values"_a = false, "problems"_a = py::none(),
           "progress"_a = py::none());

  module.def("certify", &certify_values, "y"_a, "classes"_a, "formulation"_a, "coefficients"_a,
             "reports"_a, "values"_a);
  module.def(
      "variance",
      [](const py::object& X, const Array<double>& weights, int threads) {
        const HeldMatrix matrix(X);
        const std::vector<double> counts = to_vector(weights);
        return run_released(threads,
                            [&](Pool& pool) { return variance(matrix.view, counts, pool); });
      },
      "X"_a, "weights"_a, "threads"_a);
}

}  // namespace widemargin
