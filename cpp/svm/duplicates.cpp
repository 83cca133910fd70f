#include "svm/duplicates.hpp"

#include <bit>

namespace widemargin {
namespace {

// Zeros add nothing, so dense and sparse rows agree.
std::uint64_t hash_entry(Index column, double value) {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;  // 2^64 over the golden ratio.
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  const std::uint64_t mixed = (bits ^ (bits >> 32)) * (2 * kOdd * column + kOdd);
  return mixed ^ (mixed >> 29);
}

}  // namespace

std::vector<Index> link_duplicates(const Matrix& X, std::span<const double> y, Pool& pool) {
  std::vector<std::uint64_t> hashes(X.rows);
  const Index grain = grain_for(3 * X.stored_per_row() + 10);
  pool.for_ranges(X.rows, grain, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      check_finite(X, row);
      std::uint64_t hash = hash_entry(X.columns, y[row]);
      X.for_entries(row, [&](Index column, double value) { hash += hash_entry(column, value); });
      hashes[row] = hash;
    }
  });

  // Open addressing, with the latest row of each hash in the table.
  const int bits = std::bit_width(static_cast<std::uint64_t>(2 * X.rows));
  std::vector<Index> table(Index{1} << bits, -1), next(X.rows, -1);
  for (Index row = 0; row < X.rows; ++row) {
    Index slot = hashes[row] >> (64 - bits);
    while (table[slot] >= 0 && hashes[table[slot]] != hashes[row])
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] >= 0) next[table[slot]] = row;
    table[slot] = row;
  }

  // A link that only a collision made is cut, which at worst leaves some duplicates apart.
  pool.for_ranges(X.rows, 4 * grain, [&](Index begin, Index end) {
    Entries own, other;
    for (Index row = begin; row < end; ++row) {
      if (next[row] < 0) continue;
      copy_non_zeros(X, row, own);
      copy_non_zeros(X, next[row], other);
      if (own != other || y[row] != y[next[row]]) next[row] = -1;
    }
  });
  return next;
}

}  // namespace widemargin
