// Compiled once for each instruction set, with WIDEMARGIN_TARGET as its name.
#include "simd/algebra.hpp"
#include "simd/products.hpp"
#include "simd/sweeps.hpp"
#include "simd/transforms.hpp"

namespace widemargin::simd {
namespace {

template <class T>
constexpr Routines<T> kRoutines = {
    .lanes = kLanes<T>,
    .pack = pack<T>,
    .dense_products = {dense_products<kDot, T>, dense_products<kOverlap, T>},
    .sparse_products = {sparse_products<kDot, T>, sparse_products<kOverlap, T>},
    .exponential = exponential<T>,
    .power = power<T>,
    .hyperbolic_tangent = hyperbolic_tangent<T>,
    .combine = combine<T>,
    .step_and_pick = step_and_pick<T>,
    .pick_partner = pick_partner<T>,
};

}  // namespace

extern constinit const InstructionSet WIDEMARGIN_TARGET_SET = {
    WIDEMARGIN_TARGET, kRoutines<float>, kRoutines<double>,
    Algebra{dot, add_scaled, rotate, subtract_products}};

}  // namespace widemargin::simd
