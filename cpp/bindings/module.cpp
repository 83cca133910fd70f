#include <pybind11/pybind11.h>

namespace widemargin {
void bind_io(pybind11::module_& module);
void bind_probability(pybind11::module_& module);
}  // namespace widemargin

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of widemargin.";
  widemargin::bind_io(module);
  widemargin::bind_probability(module);
}
