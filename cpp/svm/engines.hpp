// Picks the engine or expansion that suits the data, the kernel and the device.
#pragma once

#include "kernel/expansion.hpp"
#include "svm/training_set.hpp"

namespace widemargin {

std::unique_ptr<Engine> make_engine(const std::variant<Matrix, GramFunction>& data, Indices origins,
                                    const Labels& labels, const Kernel& kernel,
                                    const TrainingSet::Resources& resources, Pool& pool);

// With a precomputed kernel, the support vectors are column numbers.
std::unique_ptr<Expansion> make_expansion(const std::variant<Matrix, Indices>& support,
                                          const SparseLines& coefficients, const Kernel& kernel,
                                          int device);

}  // namespace widemargin
