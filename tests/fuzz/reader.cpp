// A libFuzzer target for cpp/io. README.md in this folder says how to run it.
#include "io/reader.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <variant>

#include "io/writer.hpp"

namespace {

using namespace widemargin;

// The rows, or the message that refused them.
std::variant<io::TextRows, std::string> read(std::string_view text, Index labels,
                                             std::size_t block) {
  try {
    io::Reader reader(labels, 1);
    for (std::size_t at = 0; at < text.size(); at += block) reader.feed(text.substr(at, block));
    return reader.finish();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

bool same_numbers(const io::TextRows& a, const io::TextRows& b) {
  return a.labels == b.labels && a.starts == b.starts && a.indices == b.indices &&
         a.values == b.values;
}

void check(bool condition) {
  if (!condition) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (size < 1) return 0;
  const auto choice = static_cast<unsigned char>(data[0]);
  const Index labels = 1 + choice % 3;
  const std::string_view text(data + 1, size - 1);

  // Where the blocks end changes nothing.
  const auto whole = read(text, labels, size);
  const auto pieces = read(text, labels, 1 + choice / 8);
  if (const auto* message = std::get_if<std::string>(&whole)) {
    check(*message == std::get<std::string>(pieces) && message->starts_with("line "));
    check(
        std::all_of(message->begin(), message->end(), [](char c) { return c >= ' ' && c <= '~'; }));
    return 0;
  }
  const auto& rows = std::get<io::TextRows>(whole);
  check(same_numbers(rows, std::get<io::TextRows>(pieces)));
  check(rows.lines == std::get<io::TextRows>(pieces).lines);
  check(std::all_of(rows.values.begin(), rows.values.end(),
                    [](double v) { return std::isfinite(v); }));

  // What was read can be written and read again.
  const std::vector<Index> indices(rows.indices.begin(), rows.indices.end());
  const std::string written =
      io::format_rows(rows.labels, rows.starts, indices, rows.values, io::kExactDigits);
  check(same_numbers(rows, std::get<io::TextRows>(read(written, labels, written.size() + 1))));
  return 0;
}
