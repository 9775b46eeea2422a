// Lists of arguments: `["mysql", "-pX"]`, `spawn("mysql", ["-pX"])`, a "command" with its "args", and YAML's blocks.
#include "redact/line_prefix.hpp"
#include "redact/predicates.hpp"
#include "redact/respell/quoted_strings.hpp"
#include "redact/respell/respelled.hpp"
#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

/// A longer argument is a script or a payload, which the rules have read already.
constexpr std::size_t max_argument_bytes = 512;
/// A longer list is read in parts, which bounds the memory.
constexpr std::size_t max_arguments = 1024;
/// The most that may stand between two quoted arguments, such as variables and a line's prefix.
constexpr std::size_t max_gap_bytes = 200;

/// The arguments in order. An empty span stands for one that is not written out.
using Arguments = std::vector<Span>;

/// Quicker than `find_first_of`, which calls memchr for each byte.
bool has_any(std::string_view text, std::string_view bytes) {
  return std::ranges::any_of(text, [bytes](char c) { return text::is_one_of(c, bytes); });
}

/// Whether `text`, which starts at a dash, is a flag that a secret may follow. A shell's `-c` is followed by a whole
/// command in one string, and the lines that a diff removes have spaces.
bool opens_flag(std::string_view text) {
  const std::size_t name = text.starts_with("--") ? 2 : 1;
  if (name >= text.size() || !text::is_alpha(text[name])) {
    return false;
  }
  const auto is_flag_part = [](char c) { return !text::is_one_of(c, "\"'=\n "); };
  const std::size_t end = end_of_run(text.substr(0, max_argument_bytes), name, is_flag_part);
  return !text.substr(end).starts_with(' ') && text.substr(0, end) != "-c" && text.substr(0, end) != "-lc";
}

/// Whether two strings with `gap` between them are arguments of one command.
bool links_arguments(std::string_view gap) {
  if (!has_any(gap, ",[") || has_any(gap, "{};")) {
    return false;
  }
  const std::size_t closer = end_of_run(gap, 0, [](char c) { return c != ']' && c != ')'; });
  const bool opens_other_list = has_any(gap.substr(closer), "[");
  return (!opens_other_list && !has_any(gap, "=")) || text::contains(gap, "args");
}

/// A key ends a list, unless more arguments follow it. The lines of a diff begin with a space or a plus.
bool may_be_argument(const QuotedStrings& strings, Span string) {
  return strings.is_key(string) ? strings.text_of(string) == "args" : !text::is_one_of(strings.at(string.begin), " +");
}

/// The quoted argument before or after `string`.
std::optional<Span> neighbour_of(const QuotedStrings& strings, Span string, bool backward) {
  for (std::size_t size = 0; size <= max_gap_bytes; ++size) {
    const std::size_t quote = backward ? string.begin - 2 - size : string.end + 1 + size;
    if (strings.at(quote) == '\0') {
      break;
    }
    if (strings.is_quote(quote)) {
      const Span gap = backward ? Span{quote + 1, string.begin - 1} : Span{string.end + 1, quote};
      if (!links_arguments(strings.text_of(gap))) {
        break;
      }
      const std::optional<Span> other = backward ? strings.closed_at(quote) : strings.opened_at(quote);
      return other && may_be_argument(strings, *other) ? other : std::nullopt;
    }
  }
  return std::nullopt;
}

Arguments quoted_arguments(const QuotedStrings& strings, Span known) {
  std::vector<Span> chain{known};
  for (const bool backward : {true, false}) {
    for (std::size_t count = 0; count < max_arguments; ++count) {
      const std::optional<Span> other = neighbour_of(strings, chain.back(), backward);
      if (!other) {
        break;
      }
      chain.push_back(*other);
    }
    if (backward) {
      std::ranges::reverse(chain);
    }
  }
  Arguments arguments;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    // Between two commas, or after a plus, stands a variable or a number.
    const std::string_view gap = index > 0 ? strings.text_of({chain[index - 1].end + 1, chain[index].begin - 1}) : "";
    if (std::ranges::count(gap, ',') > 1 || text::trimmed(gap).starts_with('+')) {
      arguments.emplace_back();
    }
    if (!strings.is_key(chain[index])) {
      arguments.push_back(chain[index]);
    }
  }
  return arguments;
}

/// The line that holds `offset`. Empty if it is too long for an argument.
Span short_line_at(const QuotedStrings& strings, std::size_t offset) {
  const auto is_in_line = [&](std::size_t at) { return strings.at(at) != '\n' && strings.at(at) != '\0'; };
  Span line{offset, offset};
  while (line.size() <= max_argument_bytes && is_in_line(line.begin - 1)) {
    --line.begin;
  }
  while (line.size() <= max_argument_bytes && is_in_line(line.end)) {
    ++line.end;
  }
  return line.size() > max_argument_bytes ? Span{} : line;
}

/// The item of a YAML block on `line`, without its quotes.
std::optional<Span> block_item(const QuotedStrings& strings, Span line) {
  const std::string_view text = strings.text_of(line);
  const std::size_t prefix = line_prefix_length(text);
  std::size_t dash = std::min(text.find_first_not_of(" \t", prefix), text.size());
  if (!text.substr(dash).starts_with("- ") && prefix > 0) {
    dash = prefix - 1; // Without indentation, the item's dash looks like a diff's sign.
  }
  if (!text.substr(dash).starts_with("- ")) {
    return std::nullopt;
  }
  const std::size_t begin = line.begin + dash + 2;
  return strings.is_quote(begin) ? strings.opened_at(begin) : Span{begin, line.end};
}

Arguments block_arguments(const QuotedStrings& strings, Span known_line) {
  const auto is_in_block = [&](Span line) {
    return !line.empty() && (block_item(strings, line) || strings.text_of(line).ends_with("args:"));
  };
  Span line = known_line;
  for (Span above = line; is_in_block(above);) {
    line = above;
    above = strings.at(line.begin - 1) == '\n' ? short_line_at(strings, line.begin - 1) : Span{};
  }
  Arguments arguments;
  for (; is_in_block(line) && arguments.size() < max_arguments; line = short_line_at(strings, line.end + 1)) {
    if (const std::optional<Span> item = block_item(strings, line)) {
      arguments.push_back(*item);
    }
  }
  return arguments;
}

/// Appends `argument` as it would be typed. A value that is glued to its flag gets its own quotes: `-p'a b'`.
void add_argument(const View& view, Span argument, Respelled& command) {
  const std::string_view word = argument.in(view.text());
  if (word.empty() || word.size() > max_argument_bytes || text::contains(word, "\n")) {
    command.add(Respelled::unknown_value);
    return;
  }
  const std::size_t special = end_of_run(word, 0, [](char c) { return !text::is_one_of(c, " \t;|&<>`\"'\\"); });
  if (special == word.size()) {
    command.copy(view, argument);
    return;
  }
  const bool has_short_flag = word.size() > 2 && word[0] == '-' && text::is_alpha(word[1]);
  const std::size_t flag_size = word.starts_with("--") ? word.find('=') + 1 : has_short_flag ? 2 : 0;
  const std::size_t bare_size = std::min(flag_size, special);
  const std::string_view quote = text::contains(word, "'") ? "\"" : "'";
  command.add(word.substr(0, bare_size));
  command.add(quote);
  command.copy(view, {argument.begin + bare_size, argument.end});
  command.add(quote);
}

Arguments arguments_around(const View& view, Span hit, std::size_t from) {
  const std::string_view text = view.text();
  const bool is_flag = text[hit.end - 1] == '-';
  // The byte before a flag, or after a command's name.
  const std::size_t edge = is_flag ? hit.end - 2 : hit.end - (text::is_alnum(text[hit.end - 1]) ? 0 : 1);
  if (is_flag ? !opens_flag(text.substr(hit.end - 1)) : edge == text.size() || !text::is_one_of(text[edge], "\"'\n")) {
    return {};
  }
  const QuotedStrings strings(view, edge, from);
  if (const std::optional<Span> known = is_flag ? strings.opened_at(edge) : strings.closed_at(edge)) {
    if (Arguments arguments = quoted_arguments(strings, *known); arguments.size() > 1) {
      return arguments;
    }
  }
  const bool follows_dash = text::contains(text.substr(hit.begin - std::min<std::size_t>(hit.begin, 4), 6), "- ");
  const Span line = follows_dash ? short_line_at(strings, edge) : Span{};
  return !line.empty() && block_item(strings, line) ? block_arguments(strings, line) : Arguments();
}

} // namespace

std::optional<Respelled> respell_arguments(const View& view, Span hit, std::size_t from) {
  const Arguments arguments = arguments_around(view, hit, from);
  if (arguments.size() < 2) {
    return std::nullopt;
  }
  Respelled command;
  command.end = hit.end;
  for (const Span argument : arguments) {
    add_argument(view, argument, command);
    command.add(" ");
    command.end = std::max(command.end, argument.end);
  }
  return command;
}

} // namespace annals::redact
