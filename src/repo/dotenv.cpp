#include "repo/dotenv.hpp"

#include "io/lines.hpp"
#include "io/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::repo {
namespace {

/// Takes the quoted value that opens `text`, through its closing quote.
std::string take_quoted(std::string_view& text, const std::string& origin) {
  const char quote = text.front();
  std::string value;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == quote) {
      text.remove_prefix(i + 1);
      return value;
    }
    if (quote == '"' && text[i] == '\\' && i + 1 < text.size() && io::is_one_of(text[i + 1], "n\"\\$")) {
      ++i;
      value += text[i] == 'n' ? '\n' : text[i];
    } else {
      value += text[i];
    }
  }
  reject(origin, "the quote is never closed");
}

} // namespace

std::vector<Variable> parse_dotenv(std::string_view text, const std::string& file) {
  std::vector<Variable> variables;
  const std::string_view::iterator end = text.end();
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = io::trimmed(io::take_line(text));
    if (line.empty() || line.starts_with('#')) {
      continue;
    }
    const std::string origin = fmt::format("{}: line {}", file, number);
    const std::size_t separator = line.find_first_of("=:");
    std::string_view name = io::trimmed(line.substr(0, separator));
    if (name.starts_with("export") && name.size() > 6 && io::is_blank(name[6])) {
      name = io::trimmed(name.substr(6));
    }
    if (!std::ranges::all_of(name, [](char c) { return io::is_word(c) || io::is_one_of(c, ".-"); })) {
      reject(origin, "expected NAME=value");
    }
    const std::string_view rest = separator == std::string_view::npos ? "" : io::trimmed(line.substr(separator + 1));
    std::string value(io::trimmed(rest.substr(0, std::min(rest.find(" #"), rest.find("\t#")))));
    if (!rest.empty() && io::is_one_of(rest.front(), "\"'`")) {
      text = {rest.begin(), end};
      value = take_quoted(text, origin);
      number += static_cast<std::size_t>(std::count(rest.begin(), text.begin(), '\n'));
      io::take_line(text);
    }
    variables.push_back({std::string(name), {value, origin}});
  }
  return variables;
}

} // namespace annals::repo
