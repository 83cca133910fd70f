#include "kernel/row_cache.hpp"

#include <cstddef>

namespace widemargin {
namespace {

// Slabs double up to the largest, so that a small problem touches little memory.
constexpr Index kSmallestSlab = Index{1} << 18;
constexpr Index kLargestSlab = Index{1} << 22;

}  // namespace

struct RowCache::Slab : std::enable_shared_from_this<Slab> {
  explicit Slab(Index bytes) : memory(bytes) {}

  bool holds(const void* line) const {
    return !std::less<>{}(line, memory.data()) && std::less<>{}(line, memory.data() + used);
  }

  Buffer<std::byte> memory;
  Index used = 0;
  std::vector<Index> keys;
  std::uint64_t last_visit = 0;
  bool evicted = false;
};

RowCache::RowCache(Index keys, double budget_bytes)
    : budget_bytes_(budget_bytes - keys * double{sizeof(Entry)}), entries_(keys) {}

void RowCache::find(Indices keys, std::span<void*> lines, Pins& pins) {
  std::lock_guard lock(mutex_);
  ++visit_;
  for (Index i = 0; i < std::ssize(keys); ++i) {
    const auto [line, slab] = entries_[keys[i]];
    lines[i] = line;
    if (line != nullptr && slab->last_visit != visit_) {
      slab->last_visit = visit_;
      pins.push_back(slab->shared_from_this());
    }
  }
}

void RowCache::allocate(Index bytes, std::span<void*> lines, Pins& pins) {
  std::lock_guard lock(mutex_);
  for (void*& line : lines) {
    if (slabs_.empty() || slabs_.back()->used + bytes > slabs_.back()->memory.capacity()) {
      add_slab(std::max(bytes, std::clamp(held_bytes_, kSmallestSlab, kLargestSlab)));
    }
    Slab& slab = *slabs_.back();
    line = slab.memory.data() + slab.used;
    slab.used += bytes;
    if (pins.empty() || pins.back() != slabs_.back()) pins.push_back(slabs_.back());
  }
}

void RowCache::publish(Indices keys, std::span<void* const> lines, const Pins& pins) {
  std::lock_guard lock(mutex_);
  for (Index i = 0; i < std::ssize(keys); ++i) {
    Slab& slab =
        **std::find_if(pins.rbegin(), pins.rend(), [&](auto& pin) { return pin->holds(lines[i]); });
    if (slab.evicted) continue;
    slab.keys.push_back(keys[i]);
    entries_[keys[i]] = {lines[i], &slab};
  }
}

bool RowCache::full() {
  std::lock_guard lock(mutex_);
  return evicted_;
}

void RowCache::add_slab(Index bytes) {
  while (!slabs_.empty() && held_bytes_ + bytes > budget_bytes_) {
    const std::shared_ptr<Slab> slab = std::move(slabs_.front());
    slabs_.pop_front();
    held_bytes_ -= slab->memory.capacity();
    slab->evicted = evicted_ = true;
    for (Index key : slab->keys) {
      if (entries_[key].slab == slab.get()) entries_[key] = {};
    }
  }
  slabs_.push_back(std::make_shared<Slab>(bytes));
  held_bytes_ += bytes;
}

}  // namespace widemargin
