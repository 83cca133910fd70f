#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <memory>

#include "bindings/convert.hpp"
#include "io/reader.hpp"
#include "io/writer.hpp"

namespace widemargin {
namespace {

// Hands a vector's storage to NumPy without copying it.
template <class T>
py::array_t<T> adopt(std::vector<T>& vector) {
  auto owner = std::make_unique<std::vector<T>>(std::move(vector));
  const py::capsule base(owner.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  const std::vector<T>& stored = *owner.release();
  return py::array_t<T>(stored.size(), stored.data(), base);
}

py::tuple parse_rows(const py::iterable& blocks, Index labels_per_row, Index first_line) {
  io::Reader reader(labels_per_row, first_line);
  for (const py::handle block : blocks) {
    const py::bytes bytes = py::reinterpret_borrow<py::object>(block);
    const std::string_view text = bytes;
    check_signals();
    const py::gil_scoped_release released;
    reader.feed(text);
  }
  io::TextRows rows = reader.finish();
  return py::make_tuple(adopt(rows.labels), adopt(rows.lines), adopt(rows.query_ids),
                        adopt(rows.starts), adopt(rows.indices), adopt(rows.values));
}

py::bytes format_rows(const Array<double>& labels, const Array<Index>& starts,
                      const Array<Index>& indices, const Array<double>& values, int digits) {
  return io::format_rows(elements(labels), elements(starts), elements(indices), elements(values),
                         digits);
}

}  // namespace

void bind_io(py::module_& module) {
  module.attr("LARGEST_INDEX") = io::kLargestIndex;
  module.attr("LONGEST_LINE") = io::kLongestLine;
  module.def("parse_rows", &parse_rows, py::arg("blocks"), py::arg("labels_per_row"),
             py::arg("first_line"));
  module.def("format_rows", &format_rows, py::arg("labels"), py::arg("starts"), py::arg("indices"),
             py::arg("values"), py::arg("digits"));
}

}  // namespace widemargin
