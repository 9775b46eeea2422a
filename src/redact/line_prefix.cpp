#include "redact/line_prefix.hpp"

#include "redact/predicates.hpp"
#include "text/text.hpp"

namespace annals::redact {
namespace {

constexpr std::size_t max_prefix_bytes = 256;

/// The length of the first of `marks` that `text` starts with, or 0.
std::size_t opening_mark(std::string_view text, std::initializer_list<std::string_view> marks) {
  const auto* mark = std::ranges::find_if(marks, [text](std::string_view each) { return text.starts_with(each); });
  return mark == marks.end() ? 0 : mark->size();
}

std::size_t line_number_length(std::string_view line) {
  const std::size_t begin = std::min(line.find_first_not_of(' '), line.size());
  const std::size_t digits = begin + opening_mark(line.substr(begin), {"L"});
  const std::size_t end = end_of_run(line, digits, text::is_digit);
  std::size_t mark = opening_mark(line.substr(end), {"→", "\t", " | ", " │ ", "| ", "|"});
  mark = mark == 0 && (begin == 0 || line.substr(end).starts_with(": ")) ? opening_mark(line.substr(end), {":", "-"})
                                                                         : mark; // grep does not pad its numbers
  return end > digits && end - digits <= 7 && mark > 0 ? end + mark : 0;
}

/// The length of grep's prefix. A file's name has a dot or a slash, which distinguishes the name from a YAML key.
std::size_t grep_prefix_length(std::string_view line) {
  const std::string_view word =
      line.substr(0, end_of_run(line, 0, [](char c) { return !text::is_one_of(c, " \t\n\"'="); }));
  const std::size_t name = word.find_first_of("./");
  for (std::size_t at = word.find_first_of(":-", name); at != npos; at = word.find_first_of(":-", at + 1)) {
    if (const std::size_t end = end_of_run(word, at + 1, text::is_digit);
        end > at + 1 && end < word.size() && word[end] == word[at]) {
      return end + 1;
    }
  }
  // Without numbers, only the indentation that follows shows where the name ends.
  const bool is_indented = line.substr(word.size()).starts_with("  ") || line.substr(word.size()).starts_with('\t');
  return name != npos && text::is_one_of(word.back(), ":-") && is_indented ? word.size() : 0;
}

std::size_t location_length(std::string_view line) {
  const std::size_t length = line_number_length(line);
  return length > 0 ? length : grep_prefix_length(line);
}

} // namespace

[[gnu::flatten]] std::size_t line_prefix_length(std::string_view line) {
  line = line.substr(0, max_prefix_bytes);
  const std::size_t length = location_length(line);
  return length + opening_mark(line.substr(length), {"+", "-", "> ", "< ", "│", "┃"});
}

std::size_t indentation_of(std::string_view line) {
  line = line.substr(0, max_prefix_bytes);
  line.remove_prefix(location_length(line));
  return std::min(line.find_first_not_of(" \t", opening_mark(line, {"+", "-"})), line.size());
}

} // namespace annals::redact
