#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>

#include "base/types.hpp"

namespace widemargin {

// Aligned for any SIMD load. Large requests ask for huge pages, since faulting in small ones costs
// as much as computing the kernel values that fill them. Release with std::free.
void* allocate_aligned(std::size_t bytes);

// An aligned array whose elements start uninitialised.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index count) { reserve(count); }

  // Makes room for `count` elements. Growing discards the contents.
  T* reserve(Index count) {
    if (count > capacity_) {
      if (count > std::numeric_limits<Index>::max() / 2 / Index{sizeof(T)}) throw std::bad_alloc();
      storage_.reset();
      capacity_ = 0;
      storage_.reset(static_cast<T*>(allocate_aligned(count * sizeof(T))));
      capacity_ = count;
    }
    return data();
  }

  // As reserve, but keeps the first `kept` elements.
  void grow(Index count, Index kept) {
    if (count <= capacity_) return;
    Buffer larger(count);
    std::copy_n(data(), kept, larger.data());
    *this = std::move(larger);
  }

  T* data() const { return storage_.get(); }
  T& operator[](Index i) const { return storage_.get()[i]; }
  Index capacity() const { return capacity_; }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> storage_;
  Index capacity_ = 0;
};

}  // namespace widemargin
