#include <optional>

#include "bindings/convert.hpp"
#include "svm/predictor.hpp"

namespace widemargin {
namespace {

using namespace py::literals;

// Keeps what the predictor borrows.
struct HeldPredictor {
  std::optional<HeldMatrix> support;
  std::unique_ptr<Predictor> predictor;
};

HeldPredictor open_predictor(const py::object& support_vectors, const py::object& coefficients,
                             const Array<double>& intercepts, Index classes, const Kernel& kernel,
                             int device) {
  HeldPredictor held;
  std::variant<Matrix, Indices> support;
  std::vector<Index> columns;
  if (kernel.type == Kernel::kPrecomputed) {
    support = columns = to_vector(Array<Index>(support_vectors));
  } else {
    support = held.support.emplace(support_vectors).view;
  }
  const SparseLines lines = to_lines(coefficients);
  const std::vector<double> biases = to_vector(intercepts);
  const py::gil_scoped_release release;
  held.predictor = std::make_unique<Predictor>(support, lines, biases, classes, kernel, device);
  return held;
}

Array<double> decision_values(const HeldPredictor& held, const py::object& X, int threads) {
  const HeldMatrix matrix(X);
  Array<double> values({matrix.view.rows, held.predictor->problems()});
  double* out = values.mutable_data();
  run_released(threads,
               [&](Pool& pool) { held.predictor->decision_values(matrix.view, out, pool); });
  return values;
}

Array<Index> vote(const HeldPredictor& held, const py::object& X, int threads) {
  const HeldMatrix matrix(X);
  Array<Index> classes(matrix.view.rows);
  Index* out = classes.mutable_data();
  run_released(threads, [&](Pool& pool) { held.predictor->vote(matrix.view, out, pool); });
  return classes;
}

py::tuple weights_of(const py::object& support_vectors, const py::object& coefficients) {
  const HeldMatrix support(support_vectors);
  const SparseLines lines = to_lines(coefficients);
  lines.check(std::max<Index>(lines.lines(), 0), support.view.rows);
  return to_tuple(run_released(1, [&](Pool&) { return linear_weights(support.view, lines); }));
}

}  // namespace

void bind_prediction(py::module_& module) {
  py::class_<HeldPredictor>(module, "Predictor")
      .def(py::init(&open_predictor), "support_vectors"_a, "coefficients"_a, "intercepts"_a,
           "classes"_a, "kernel"_a, "device"_a = -1)
      .def("decision_values", &decision_values, "X"_a, "threads"_a)
      .def("vote", &vote, "X"_a, "threads"_a);
  module.def("linear_weights", &weights_of, "support_vectors"_a, "coefficients"_a);
}

}  // namespace widemargin
