#pragma once

#include "base/matrix.hpp"
#include "base/pool.hpp"

namespace widemargin {

// For each row, the next one with the same features and label, or -1. Such rows act as one whose
// weight is their sum, so the solver sees them once. Throws if a row holds NaN or infinity.
std::vector<Index> link_duplicates(const Matrix& X, std::span<const double> y, Pool& pool);

}  // namespace widemargin
