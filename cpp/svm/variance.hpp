#pragma once

#include "base/matrix.hpp"
#include "base/pool.hpp"

namespace widemargin {

// The variance of all entries, zeros included, with each row counted by its weight.
double variance(const Matrix& X, std::span<const double> weights, Pool& pool);

}  // namespace widemargin
