#pragma once

#include <deque>
#include <mutex>

#include "base/buffer.hpp"

namespace widemargin {

// Memory for cached lines of kernel values, each found by a key. Lines are cut from large slabs,
// which take huge pages, and the oldest slab makes way when the budget is spent.
class RowCache {
 public:
  struct Slab;
  // Keeps the lines that a caller found or was given alive, also after their eviction.
  using Pins = std::vector<std::shared_ptr<Slab>>;

  RowCache(Index keys, double budget_bytes);

  // Sets lines[i] to the line of keys[i], or to null.
  void find(Indices keys, std::span<void*> lines, Pins& pins);
  // Gives room for lines, which others find only once they are published.
  void allocate(Index bytes, std::span<void*> lines, Pins& pins);
  void publish(Indices keys, std::span<void* const> lines, const Pins& pins);

  bool full();

 private:
  struct Entry {
    void* line = nullptr;
    Slab* slab = nullptr;
  };

  void add_slab(Index bytes);

  const double budget_bytes_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::deque<std::shared_ptr<Slab>> slabs_;
  Index held_bytes_ = 0;
  std::uint64_t visit_ = 0;
  bool evicted_ = false;
};

}  // namespace widemargin
