#pragma once

#include "base/buffer.hpp"
#include "kernel/engine.hpp"
#include "solver/problem.hpp"

namespace widemargin {

// The kernel matrix of a working set. A variable keeps its slot while it stays in the set, so only
// newcomers' lines are computed. Slots that fall vacant keep finite values until they are reused.
class Block {
 public:
  explicit Block(const Problem& problem) : problem_(problem), slot_of_(problem.size(), -1) {}

  // Gives each of these variables a slot. Returns how many kernel values that took.
  double load(Indices variables, Precision precision, Engine& engine, Pool& pool);

  // The number of slots, padded for the SIMD routines.
  Index size() const { return size_; }
  // -1 for a variable that is not in the set.
  Index slot_of(Index variable) const { return slot_of_[variable]; }

  template <class T>
  T* line(Index slot) const {
    return reinterpret_cast<T*>(memory_.data()) + slot * stride_;
  }

 private:
  void clear(Index slots, Precision precision);
  template <class T>
  void compute(Indices fresh_slots, Indices kept_slots, Engine& engine, Pool& pool);

  const Problem& problem_;
  std::vector<std::int32_t> slot_of_;
  std::vector<Index> variable_in_;  // A vacant slot remembers its last variable.
  Precision precision_ = Precision::kSingle;
  Buffer<std::byte> memory_;
  Index stride_ = 0;
  Index size_ = 0;
};

}  // namespace widemargin
