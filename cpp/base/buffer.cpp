#include "base/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace widemargin {

void* allocate_aligned(std::size_t bytes) {
  constexpr Index kCacheLine = 64;
  constexpr Index kHugePage = Index{2} << 20;
  const Index alignment = static_cast<Index>(bytes) >= kHugePage / 2 ? kHugePage : kCacheLine;
  const Index size = round_up(bytes, alignment);
  void* memory = std::aligned_alloc(alignment, size);
  if (memory == nullptr) throw std::bad_alloc();
#ifdef __linux__
  if (alignment == kHugePage) madvise(memory, size, MADV_HUGEPAGE);
#endif
  return memory;
}

}  // namespace widemargin
