#include "bindings/convert.hpp"

namespace widemargin {
namespace {

template <class T>
bool holds(const py::array& array) {
  return array.dtype().equal(py::dtype::of<T>());
}

py::array as_array(const py::handle& object, int dimensions) {
  require(py::isinstance<py::array>(object), "expected a NumPy array or a CSR matrix");
  auto array = py::reinterpret_borrow<py::array>(object);
  require(array.ndim() == dimensions, "an array has the wrong number of dimensions");
  const bool aligned = array.flags() & py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  const bool strided = dimensions == 1 && !(array.flags() & py::array::c_style);
  return aligned && !strided ? array : py::array(array.attr("copy")());
}

}  // namespace

HeldMatrix::HeldMatrix(const py::handle& object) {
  view.sparse = !py::isinstance<py::array>(object);
  require(!view.sparse || py::getattr(object, "format", py::none()).equal(py::str("csr")),
          "expected a NumPy array or a CSR matrix");
  const py::array values = view.sparse ? as_array(object.attr("data"), 1) : as_array(object, 2);
  view.single_precision = holds<float>(values);
  require(view.single_precision || holds<double>(values), "a matrix must be float32 or float64");
  view.values = values.data();
  arrays.push_back(values);
  if (!view.sparse) {
    view.rows = values.shape(0);
    view.columns = values.shape(1);
    view.row_stride = values.strides(0) / values.itemsize();
    view.column_stride = values.strides(1) / values.itemsize();
    return;
  }
  const py::tuple shape = object.attr("shape");
  require(shape.size() == 2, "a sparse matrix must have two dimensions");
  view.rows = shape[0].cast<Index>();
  view.columns = shape[1].cast<Index>();
  py::array indices = as_array(object.attr("indices"), 1),
            starts = as_array(object.attr("indptr"), 1);
  view.wide_indices = !holds<std::int32_t>(indices) || !holds<std::int32_t>(starts);
  if (view.wide_indices) indices = Array<Index>(indices), starts = Array<Index>(starts);
  require(view.rows >= 0 && view.columns >= 0 && starts.size() - 1 == view.rows,
          "a sparse matrix's row pointers do not match its shape");
  view.indices = indices.data();
  view.starts = starts.data();
  arrays.insert(arrays.end(), {indices, starts});
  check_structure(view, std::min(values.size(), indices.size()));
}

SparseLines to_lines(const py::handle& object) {
  require(py::isinstance<py::tuple>(object) && py::len(object) == 3,
          "coefficients must be (values, columns, starts)");
  const auto parts = py::reinterpret_borrow<py::tuple>(object);
  return {to_vector(Array<double>(parts[0])), to_vector(Array<Index>(parts[1])),
          to_vector(Array<Index>(parts[2]))};
}

py::tuple to_tuple(const SparseLines& lines) {
  return py::make_tuple(to_array(lines.values), to_array(lines.columns), to_array(lines.starts));
}

void check_signals() {
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace widemargin
