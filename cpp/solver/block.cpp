#include "solver/block.hpp"

#include "simd/routines.hpp"

namespace widemargin {

void Block::clear(Index slots, Precision precision) {
  for (Index variable : variable_in_) slot_of_[variable] = -1;
  variable_in_.clear();
  precision_ = precision;
  // Room to grow, and an odd number of cache lines so that columns spread over the cache's sets.
  const Index room = std::min(slots + slots / 2, problem_.size());
  stride_ = (ceil_div(room, simd::kPadding) | 1) * simd::kPadding;
  memory_.reserve(stride_ * stride_ * (precision == Precision::kSingle ? 4 : 8));
}

double Block::load(Indices variables, Precision precision, Engine& engine, Pool& pool) {
  const Index wanted = std::ssize(variables);
  // Vacant slots slow every step, so too many of them are worth a fresh start.
  const bool loose = std::ssize(variable_in_) > wanted + wanted / 2 + simd::kPadding;
  if (precision != precision_ || wanted > stride_ || loose) clear(wanted, precision);

  std::vector<std::uint8_t> stays(variable_in_.size());
  std::vector<Index> newcomers, fresh_slots, kept_slots;
  for (Index variable : variables) {
    if (slot_of_[variable] >= 0) {
      stays[slot_of_[variable]] = true;
    } else {
      newcomers.push_back(variable);
    }
  }
  for (Index slot = 0; slot < std::ssize(stays) || fresh_slots.size() < newcomers.size(); ++slot) {
    const bool appended = slot >= std::ssize(stays);
    if ((!appended && stays[slot]) || fresh_slots.size() == newcomers.size()) {
      kept_slots.push_back(slot);
      continue;
    }
    const Index variable = newcomers[fresh_slots.size()];
    if (appended) {
      variable_in_.push_back(variable);
    } else {
      slot_of_[std::exchange(variable_in_[slot], variable)] = -1;
    }
    slot_of_[variable] = static_cast<std::int32_t>(slot);
    fresh_slots.push_back(slot);
  }
  size_ = round_up(std::ssize(variable_in_), simd::kPadding);
  if (fresh_slots.empty()) return 0;
  with_type(precision, [&]<class T>(T) { compute<T>(fresh_slots, kept_slots, engine, pool); });
  return static_cast<double>(fresh_slots.size()) * variable_in_.size();
}

template <class T>
void Block::compute(Indices fresh_slots, Indices kept_slots, Engine& engine, Pool& pool) {
  const Index used = std::ssize(variable_in_);
  std::vector<Index> columns(used), rows;
  std::vector<T*> lines;
  std::ranges::transform(variable_in_, columns.begin(), [&](Index v) { return problem_.row[v]; });
  for (Index slot : fresh_slots) {
    rows.push_back(columns[slot]);
    lines.push_back(line<T>(slot));
    std::fill(lines.back() + used, lines.back() + size_, T{0});
  }
  engine.block(rows, columns, Lines<T>(lines), pool);

  // The kept lines' new entries follow by symmetry. Several lines at once share each read.
  constexpr Index kTogether = 16;
  const Index grain = grain_for(2.0 * fresh_slots.size(), kTogether);
  pool.for_ranges(std::ssize(kept_slots), grain, [&](Index begin, Index end) {
    for (Index first = begin; first < end; first += kTogether) {
      const Indices some = kept_slots.subspan(first, std::min(kTogether, end - first));
      for (Index fresh : fresh_slots) {
        const T* from = line<T>(fresh);
        T* const column = line<T>(0) + fresh;
        for (Index kept : some) column[kept * stride_] = from[kept];
      }
      for (Index kept : some) std::fill(line<T>(kept) + used, line<T>(kept) + size_, T{0});
    }
  });
}

}  // namespace widemargin
