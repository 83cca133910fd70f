// Between Python objects and the core's plain values.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "base/matrix.hpp"
#include "base/pool.hpp"

namespace widemargin {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

// A view of a NumPy or CSR matrix that keeps its arrays alive.
struct HeldMatrix {
  explicit HeldMatrix(const py::handle& object);

  Matrix view;
  std::vector<py::array> arrays;
};

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  require(array.ndim() == 1, "expected a one-dimensional array");
  return {array.data(), array.data() + array.size()};
}

template <class T>
std::span<const T> elements(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(std::ssize(values), values.data());
}

// As (values, columns, starts). Its structure is left for the core to check.
SparseLines to_lines(const py::handle& object);
py::tuple to_tuple(const SparseLines& lines);

// Raises KeyboardInterrupt after Ctrl-C. The caller need not hold the GIL.
void check_signals();

// Runs work(pool) without the GIL.
template <class Work>
auto run_released(int threads, Work work, std::function<void()> poll = check_signals) {
  const py::gil_scoped_release release;
  Pool pool(threads, std::move(poll));
  return work(pool);
}

}  // namespace widemargin
