// Values that code or markup sets apart from their name: by a type, a comparison, a call or a tag.
#include "redact/finders/value_syntax.hpp"

#include "redact/finders/context.hpp"
#include "redact/finders/printed_lines.hpp"
#include "redact/finders/value_verdict.hpp"
#include "redact/line_prefix.hpp"
#include "redact/predicates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace annals::redact {
namespace {

/// How far a value may lie from its name.
constexpr std::size_t max_link_bytes = 160;

/// What may stand between a name and a string that is its value. `closers` end the string that holds the name.
constexpr std::array links_to_string{
    // char key[64] =   var key string =   Dim key As String =   Key { get; set; } =   key: str = Field(default=
    R"((?:\[\w*\]|:? (?:As |&'static )?(?:[sS]tring|str)| \{{ get;[\w ;]*\}}) *= *(?:Field\(default=)?)",
    // ENV['KEY'] ||=   key <-   key ==   key.equals(   expect(key).toBe(
    R"({closers} *(?:\|\|=|\?\?=|<-|[=!]==?) *|\.[eE]quals\(|{closers}\)\.to(?:Be|Equal)\()",
    // def key(): return   String key() { return
    R"(\(\)(?: -> \w+)?(?::| ?\{{)\s*return )",
    // add_argument("--key", default=   ENV.fetch("KEY") {   Set-Item Env:KEY -Value
    R"({closers}(?:,\s*\w+=\w+)*,\s*default ?= ?|{closers}\) \{{ | -Value )",
    // getByLabel('Password').fill(   fill_in 'Password', with:
    R"({closers}\)\s*\.(?:fill|type|send_keys|[sS]endKeys|setValue)\(|{closers}, with: )",
    // args.append("--password"); args.append(
    R"(["']\);?\s*[\w.]*\.(?:append|push|push_back|[aA]dd|arg)\()",
    // expect "Password:"; send
    R"(:? ?["']\)?;?\s*(?:\w+\.)?send(?:line)?[ (])",
    // What PHP's var_dump and serialize write, and what a REPL answers.
    R"("\]=>\s*string\(\d+\) |";s:\d+:|{closers}\)?\n)",
};

/// The same for a value without quotes.
constexpr std::array links_to_word{
    // A property list, a tag with attributes, CDATA, and a posted form.
    R"(</key>\s*<string>|"?(?: [\w:]+="[^"\n]*")+>|><!\[CDATA\[|"\n\n)",
    // PHP's print_r, the Windows registry, CloudFormation, YAML in braces, and an API's complaint.
    R"(\] => | +REG_SZ +|,ParameterValue=|, value: | provided: )",
};

/// What comes before "key", "secret", "token" or "password" in a label that has a line to itself.
constexpr std::array label_leads{"api ", "client ", "secret ", "access ", "secret access ", "auth ", "app "};

std::string spelled_out(std::string_view links) {
  return fmt::format(fmt::runtime(links), fmt::arg("closers", R"(["'`\]]{0,3})"));
}

/// What follows `name`, with spaces in place of a tool's line prefixes.
std::string text_after(const Site& site, Span name) {
  const std::string_view rest = site.text.substr(name.end);
  std::string link(rest.substr(0, max_link_bytes));
  for (std::size_t end = link.find('\n'); end != npos; end = link.find('\n', end + 1)) {
    const std::size_t size = std::min(line_prefix_length(rest.substr(end + 1)), link.size() - end - 1);
    link.replace(end + 1, size, size, ' ');
  }
  return link;
}

Value string_at(const Site& site, std::size_t at) {
  Value value = is_quote_mark(site.at(at)) ? nearby_value(site, at) : Value{};
  value.span.end -= value.span.in(site.text).ends_with("\\r") ? 2U : 0U; // The Enter key, in what `send` types.
  return value;
}

Value word_at(const Site& site, std::size_t at) {
  const Span word = value_at(site, at, Form::nearby, "<,]}").span;
  const bool is_closed = word.end == site.text.size() || site.at(word.end) == '\n' || stands_at(site, word.end, "</") ||
                         stands_at(site, word.end, "]]>");
  return {word, Form::nearby, "<,]}", is_closed};
}

Value linked_value(const Site& site, Span name) {
  static const Pattern link(spelled_out(
      fmt::format(R"((?:{})["'`]|(?:{})\w)", fmt::join(links_to_string, "|"), fmt::join(links_to_word, "|"))));
  const auto match = link.find(text_after(site, name), 0, Pattern::Anchor::start);
  if (!match) {
    return {};
  }
  const std::size_t start = name.end + match->whole.end - 1;
  return is_quote_mark(site.at(start)) ? string_at(site, start) : word_at(site, start);
}

/// The string after one that ends in `name`: `fill('input[name="password"]', "x")`, or `[b"api-key", b"x"]`.
Value next_string(const Site& site, Span name) {
  const std::size_t end = skip_any(site, name.end, "\"'`]");
  if (site.at(end) != ',' || !is_quote_mark(site.at(end - 1))) {
    return {};
  }
  std::size_t start = skip_gap(site, end + 1);
  // Gradle quotes a string twice.
  start += site.at(start) == 'b' || (stands_at(site, start, "\"\"") && text::is_alnum(site.at(start + 2))) ? 1U : 0U;
  const Value value = string_at(site, start);
  const auto is_in_string = [](char c) { return text::is_word_or_dash(c) || text::is_one_of(c, ".#[=\"'`"); };
  const std::size_t begin = site.start_of_run(name.begin, max_name_bytes, is_in_string);
  if (std::ranges::none_of(Span{begin, name.begin}.in(site.text), is_quote_mark)) {
    return {}; // The name only ends a sentence.
  }
  const bool opens_call = is_quote_mark(site.at(begin)) && site.at(begin - 1) == '(';
  // Elsewhere both may be items of a list of words.
  return opens_call || stands_out_as_secret(value.span.in(site.text), Promise::key) ? value : Value{};
}

/// The word on the line below a command that prints `name`, or below a label that was copied from a web page.
Value word_below(const Site& site, Span name) {
  const std::size_t line_end = skip_any(site, name.end, "\"");
  const auto line = site.at(line_end) == '\n' ? line_holding(site, name.begin, max_name_bytes) : std::nullopt;
  if (!line) {
    return {};
  }
  const std::string lead = text::lowered(Span{line->begin, name.begin}.in(site.text));
  const bool is_label = std::ranges::count(label_leads, lead) > 0;
  if (!is_label && !ends_with_any(lead, {"echo $", "echo \"$", "printenv "})) {
    return {};
  }
  const Value word = word_at(site, skip_blanks(site, line_end + 1));
  return word.quoted ? word : Value{};
}

} // namespace

Value separate_value(const Site& site, Span name, Promise promise) {
  for (const auto find : {next_string, word_below, linked_value}) {
    // Translations, validation rules and the names of a lexer's tokens stand in such places too.
    if (const Value value = find(site, name); stands_out_as_secret(value.span.in(site.text), promise)) {
      return value;
    }
  }
  return {};
}

} // namespace annals::redact
