// Reads the LIBSVM text format:   label [qid:id] index:value index:value ...  [# comment]
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/types.hpp"

namespace widemargin::io {

// One more than this, the width of a zero-based matrix, still fits the 32-bit column type.
inline constexpr Index kLargestIndex = std::numeric_limits<std::int32_t>::max() - 1;

// Room for ten million entries. Without a limit, a file with no line break would be buffered whole.
inline constexpr Index kLongestLine = Index{256} << 20;

// Rows in CSR form. The indices are the file's own, ascending within each row.
struct TextRows {
  std::vector<double> labels;    // `labels_per_row` for each row
  std::vector<Index> lines;      // where each row stands in the file
  std::vector<Index> query_ids;  // of the rows that have one
  std::vector<Index> starts = {0};
  std::vector<std::int32_t> indices;
  std::vector<double> values;
};

// Takes a file in blocks that may end anywhere. A fault is a std::invalid_argument whose message
// is "line N: cause", in ASCII.
class Reader {
 public:
  // Data has one label a row. A model's rows have one coefficient for each other class instead.
  Reader(Index labels_per_row, Index first_line);

  void feed(std::string_view block);
  TextRows finish();

 private:
  void read_line(std::string_view line);
  void read_entry(std::string_view token);
  void sort_row();
  double number(std::string_view text, const char* role) const;
  [[noreturn]] void fail(const std::string& cause) const;

  Index labels_per_row_;
  Index line_;
  bool after_carriage_return_ = false;
  std::string unfinished_line_;
  std::vector<std::pair<std::int32_t, double>> unsorted_;
  TextRows rows_;
};

}  // namespace widemargin::io
