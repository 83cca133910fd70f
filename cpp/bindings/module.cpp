#include <pybind11/pybind11.h>

#include "simd/dispatch.hpp"

namespace widemargin {

void bind_io(pybind11::module_& module);
void bind_prediction(pybind11::module_& module);
void bind_probability(pybind11::module_& module);
void bind_training(pybind11::module_& module);

}  // namespace widemargin

PYBIND11_MODULE(_core, module) {
  using namespace widemargin;
  module.doc() = "The compiled core of widemargin.";
  bind_training(module);
  bind_prediction(module);
  bind_probability(module);
  bind_io(module);
  module.def("instruction_set", [] { return simd::chosen().name; });
  module.def("instruction_sets", [] {
    pybind11::list names;
    for (const simd::InstructionSet* set : simd::available()) names.append(set->name);
    return names;
  });
}
