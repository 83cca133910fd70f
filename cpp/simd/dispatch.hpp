#pragma once

#include <type_traits>
#include <vector>

#include "simd/routines.hpp"

namespace widemargin::simd {

// Those that this CPU runs, best first.
std::vector<const InstructionSet*> available();

// The best, or the one that the environment variable WIDEMARGIN_SIMD names.
const InstructionSet& chosen();

template <class T>
const Routines<T>& routines() {
  if constexpr (std::is_same_v<T, float>) {
    return chosen().single;
  } else {
    return chosen().twice;
  }
}

inline const Algebra& algebra() { return chosen().algebra; }

}  // namespace widemargin::simd
