#include <pybind11/pybind11.h>

namespace widemargin {
void bind_io(pybind11::module_& module);
}

PYBIND11_MODULE(_core, module) {
  module.doc() = "The compiled core of widemargin.";
  widemargin::bind_io(module);
}
