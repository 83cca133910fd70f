#include "simd/dispatch.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace widemargin::simd {

extern const InstructionSet baseline_set, avx2_set, avx512_set, neon_set;

std::vector<const InstructionSet*> available() {
#ifdef __x86_64__
  std::vector<const InstructionSet*> sets;
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq")) {
    sets.push_back(&avx512_set);
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(&avx2_set);
  sets.push_back(&baseline_set);
  return sets;
#else
  return {&neon_set};
#endif
}

const InstructionSet& chosen() {
  static const InstructionSet* const set = [] {
    const char* wanted = std::getenv("WIDEMARGIN_SIMD");
    std::string names;
    for (const InstructionSet* candidate : available()) {
      if (wanted == nullptr || *wanted == 0 || std::string(wanted) == candidate->name) {
        return candidate;
      }
      names += std::string(" ") + candidate->name;
    }
    throw std::invalid_argument("WIDEMARGIN_SIMD must name one of this CPU's sets:" + names);
  }();
  return *set;
}

}  // namespace widemargin::simd
