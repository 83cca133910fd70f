#include "io/writer.hpp"

#include <algorithm>
#include <charconv>

namespace widemargin::io {
namespace {

constexpr int kMostDigits = std::numeric_limits<double>::max_digits10;

template <class... Arguments>
void append(std::string& text, char separator, Arguments... number_and_format) {
  char word[32];  // "-1.2345678901234567e-308" is the longest.
  text.append(word, std::to_chars(word, std::end(word), number_and_format...).ptr);
  text += separator;
}

}  // namespace

std::string format_rows(std::span<const double> labels, Indices starts, Indices indices,
                        std::span<const double> values, int digits) {
  require(digits >= 0 && digits <= kMostDigits, "the number of digits is out of range");
  require(!starts.empty() && starts.front() >= 0 && std::is_sorted(starts.begin(), starts.end()) &&
              starts.back() <= std::ssize(indices) && indices.size() == values.size(),
          "the rows are not a CSR matrix");
  const Index rows = std::ssize(starts) - 1;
  const Index labels_per_row = std::ssize(labels) / std::max<Index>(rows, 1);
  require(labels_per_row * rows == std::ssize(labels), "the rows need equally many labels");

  std::string text;
  for (Index row = 0; row < rows; ++row) {
    for (const double label : labels.subspan(row * labels_per_row, labels_per_row)) {
      append(text, ' ', label, std::chars_format::general, kMostDigits);
    }
    for (Index entry = starts[row]; entry < starts[row + 1]; ++entry) {
      append(text, ':', indices[entry]);
      if (digits == kExactDigits) {
        append(text, ' ', values[entry]);
      } else {
        append(text, ' ', values[entry], std::chars_format::general, digits);
      }
    }
    text += '\n';
  }
  return text;
}

}  // namespace widemargin::io
