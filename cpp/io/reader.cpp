#include "io/reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

namespace widemargin::io {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kQueryPrefix = "qid:";

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }

// Removes and returns the first word of `text`, which is empty if there is none.
std::string_view take_token(std::string_view& text) {
  const auto first = std::find_if_not(text.begin(), text.end(), [](char c) { return is_blank(c); });
  const auto last = std::find_if(first, text.end(), [](char c) { return is_blank(c); });
  text = {last, text.end()};
  return {first, last};
}

// Quotes the start of a token so that no byte of it can act on a terminal.
std::string quote(std::string_view token) {
  constexpr std::size_t kShown = 32;
  constexpr char kHex[] = "0123456789abcdef";
  std::string quoted = "'";
  for (const unsigned char c : token.substr(0, kShown)) {
    if (c >= ' ' && c <= '~') {
      quoted += static_cast<char>(c);
    } else {
      quoted += {'\\', 'x', kHex[c / 16], kHex[c % 16]};
    }
  }
  return quoted + (token.size() > kShown ? "...'" : "'");
}

// Like std::from_chars, but takes a plus sign too, and all of `text` or nothing.
template <class T>
std::errc convert(std::string_view text, T& result) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, result);
  return stop == end ? error : std::errc::invalid_argument;
}

// Whether a number out of range is too small: with so few digits, only its exponent can be why.
bool underflows(std::string_view text) {
  return text.size() < std::numeric_limits<double>::max_exponent10 &&
         text.find('-', 1) != std::string_view::npos;
}

// What a word that is not a number suggests about the file.
const char* advice(std::string_view token) {
  if (token.find('\0') != std::string_view::npos) {
    return "; the file is binary or UTF-16, and must be UTF-8 text";
  }
  if (token.find_first_of(",;") != std::string_view::npos) {
    return "; this format has decimal points, blanks between entries and one label a row";
  }
  return "";
}

}  // namespace

Reader::Reader(Index labels_per_row, Index first_line)
    : labels_per_row_(labels_per_row), line_(first_line) {
  require(labels_per_row >= 1, "a row needs at least one label");
  require(first_line >= 1 && first_line <= kLargestIndex, "the first line is out of range");
}

void Reader::feed(std::string_view block) {
  // Searching for one byte is several times faster than for either of two, so the position of
  // each kind of line break is remembered until it has been passed.
  std::size_t next_lf = block.find('\n');
  std::size_t next_cr = block.find('\r');
  for (std::size_t start = 0; start < block.size();) {
    if (next_lf < start) next_lf = block.find('\n', start);
    if (next_cr < start) next_cr = block.find('\r', start);
    const std::size_t end = std::min({next_lf, next_cr, block.size()});
    const std::string_view piece = block.substr(start, end - start);
    start = end + 1;
    if (std::exchange(after_carriage_return_, end == next_cr) && piece.empty() && end == next_lf) {
      continue;
    }
    if (std::ssize(unfinished_line_) + std::ssize(piece) > kLongestLine) {
      fail("the line is longer than " + std::to_string(kLongestLine >> 20) + " MiB");
    }
    if (end == block.size()) {
      unfinished_line_ += piece;
    } else {
      read_line(unfinished_line_.empty() ? piece : unfinished_line_.append(piece));
      unfinished_line_.clear();
      ++line_;
    }
  }
}

TextRows Reader::finish() {
  read_line(std::exchange(unfinished_line_, {}));
  return std::exchange(rows_, {});
}

void Reader::read_line(std::string_view line) {
  // Files that were joined have a mark in the middle too.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  line = line.substr(0, line.find('#'));
  std::string_view token = take_token(line);
  if (token.empty()) return;

  for (Index i = 0; i < labels_per_row_; ++i, token = take_token(line)) {
    if (token.empty() || token.find(':') != std::string_view::npos) {
      fail(labels_per_row_ == 1 ? "the row starts with " + quote(token) + " instead of a label"
                                : "the row has " + std::to_string(i) + " coefficients instead of " +
                                      std::to_string(labels_per_row_));
    }
    rows_.labels.push_back(number(token, "label"));
  }
  if (token.starts_with(kQueryPrefix)) {
    Index id = 0;
    if (convert(token.substr(kQueryPrefix.size()), id) != std::errc{}) {
      fail(quote(token) + " is not a 64-bit whole query id");
    }
    rows_.query_ids.push_back(id);
    token = take_token(line);
  }
  for (; !token.empty(); token = take_token(line)) read_entry(token);
  sort_row();
  rows_.lines.push_back(line_);
  rows_.starts.push_back(std::ssize(rows_.indices));
}

void Reader::read_entry(std::string_view token) {
  const auto colon = std::find(token.begin(), token.end(), ':');
  if (colon == token.end() || colon + 1 == token.end()) {
    fail("expected index:value but found " + quote(token) + advice(token));
  }
  const std::string_view index_text(token.begin(), colon);
  Index index = 0;
  if (convert(index_text, index) != std::errc{} || index < 0 || index > kLargestIndex) {
    fail("the index " + quote(index_text) + " is not a whole number from 0 to " +
         std::to_string(kLargestIndex));
  }
  rows_.values.push_back(number({colon + 1, token.end()}, "value"));
  rows_.indices.push_back(static_cast<std::int32_t>(index));
}

void Reader::sort_row() {
  const auto indices = std::span(rows_.indices).subspan(rows_.starts.back());
  const auto values = std::span(rows_.values).subspan(rows_.starts.back());
  if (std::adjacent_find(indices.begin(), indices.end(), std::greater_equal{}) == indices.end()) {
    return;
  }
  unsorted_.clear();
  for (std::size_t i = 0; i < indices.size(); ++i) unsorted_.emplace_back(indices[i], values[i]);
  std::sort(unsorted_.begin(), unsorted_.end());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = unsorted_[i].first;
    values[i] = unsorted_[i].second;
    if (i > 0 && indices[i] == indices[i - 1]) {
      fail("the index " + std::to_string(indices[i]) + " appears twice");
    }
  }
}

double Reader::number(std::string_view text, const char* role) const {
  if (text == "1") return 1;  // Nearly every value of a bag of words or a one-hot code.
  double value = 0;
  const std::errc error = convert(text, value);
  if (error == std::errc{} && std::isfinite(value)) return value;
  if (error == std::errc::result_out_of_range && underflows(text)) return 0;
  const char* const fault =
      error == std::errc::invalid_argument ? " is not a number" : " is not a finite float64";
  fail(std::string("the ") + role + " " + quote(text) + fault + advice(text));
}

void Reader::fail(const std::string& cause) const {
  throw std::invalid_argument("line " + std::to_string(line_) + ": " + cause);
}

}  // namespace widemargin::io
