#include "redact/finders/value_syntax.hpp"

#include "redact/finders/context.hpp"
#include "redact/finders/printed_lines.hpp"
#include "redact/predicates.hpp"

#include <algorithm>
#include <array>

namespace annals::redact {
namespace {

/// Whether `name`, with any dotted words before it, starts a line or a string, or follows a blank.
bool stands_alone(const Site& site, Span name) {
  const std::size_t begin = site.start_of_run(name.begin, 64, is_dotted_name_part);
  return begin == 0 || text::is_space(site.at(begin - 1)) || is_quote_mark(site.at(begin - 1)) ||
         !text::is_ascii(site.at(begin - 1));
}

/// After "NAME=" with no spaces.
Value value_after_tight_equals(const Site& site, Span name, std::size_t at) {
  const char before = site.at(name.begin - 1);
  if (const std::string_view mark = site.before(name.begin + 1, 2);
      mark == "[-" || site.before(name.begin, 2) == "{+") {
    // A word diff has put the whole assignment in brackets.
    Value value = value_at(site, at, Form::literal, "");
    value.span.end =
        value.span.begin + std::min(value.span.in(site.text).find(mark == "[-" ? "-]" : "+}"), value.span.size());
    return value;
  }
  if (before == '?' || before == '&') {
    return value_at(site, at, Form::literal, "&#<>)");
  }
  const bool is_argument = before == '(' || site.before(name.begin, 2) == ", ";
  if (before == ';' || (!is_argument && text::is_upper(site.at(name.begin)) && has_lower(name.in(site.text)))) {
    return value_at(site, at, Form::literal, ";"); // a connection string
  }
  if (!has_lower(name.in(site.text)) || site.at(name.begin) == '-') {
    return value_at(site, at, Form::literal, "");
  }
  const Value whole_line = value_at(site, at, Form::line_rest, "");
  const std::string_view text = whole_line.span.in(site.text);
  const bool is_property = whole_line.form == Form::line_rest &&
                           (text.find_first_of("()[]{},&") == npos ||
                            (!is_argument && stands_alone(site, name) && text.size() <= 64 && is_scrambled(text)));
  return is_property ? whole_line : value_at(site, at, Form::code, ",;&)]}<>");
}

/// Whether `name` is the setting in a command such as `config set db.password x`.
bool follows_set(const Site& site, Span name) {
  const auto is_path_part = [](char c) { return text::is_word_or_dash(c) || text::is_one_of(c, ".:/\"'"); };
  const std::string_view before = site.before(site.start_of_run(name.begin, 48, is_path_part), 16);
  return std::ranges::any_of(
      std::array{"config set ", "configure set ", "secrets set ", "setx ", "setenv ", "set -x ", "set -gx "},
      [before](const char* command) { return text::ends_caseless(before, command); });
}

/// The literal in `env.KEY || "x"` or `getenv("KEY") or "x"`.
Value fallback_value(const Site& site, std::size_t at) {
  at = skip_gap(site, at + (site.at(at) == ')' ? 1 : 0));
  for (const std::string_view link : {"||", "??", "?:", "or ", ".unwrap_or(", ".orElse("}) {
    if (stands_at(site, at, link)) {
      const std::size_t start = skip_gap(site, at + link.size());
      return is_quote_mark(site.at(start)) ? nearby_value(site, start) : Value{};
    }
  }
  return {};
}

/// The default in `${KEY:-x}`, or in Spring's `${key:x}`. `at` follows the colon.
Value default_in_braces(const Site& site, std::size_t at) {
  if (text::is_one_of(site.at(at), "?+ ") || text::is_digit(site.at(at))) {
    return {};
  }
  return value_at(site, at + (text::is_one_of(site.at(at), "-=") ? 1 : 0), Form::line_rest, "}");
}

bool is_naming_member(std::string_view key) {
  return text::ends_caseless(key, "name") || text::ends_caseless(key, "key");
}

/// Whether `name`, or a path that ends in `name`, is the value of a member such as "name".
bool names_its_object(const Site& site, Span name) {
  const auto is_path_part = [](char c) { return text::is_word_or_dash(c) || text::is_one_of(c, "./"); };
  const std::string_view before = site.before(site.start_of_run(name.begin, 64, is_path_part), 24);
  const std::size_t end = before.find_last_not_of(" \"':=>") + 1;
  return before.find_first_of(":=>", end) != npos && is_naming_member(before.substr(0, end));
}

/// Where the value starts if `key` is the key of a member or an opening tag, or else `npos`.
std::size_t start_of_member_value(const Site& site, Span key) {
  const std::size_t sign = skip_blanks(site, key.end + (is_quote_mark(site.at(key.end)) ? 1 : 0));
  const bool is_tag = site.at(sign) == '>' && site.at(key.begin - 1) == '<';
  return is_tag || text::is_one_of(site.at(sign), ":=") ? skip_blanks(site, sign + 1) : npos;
}

Value member_value_at(const Site& site, Span name, std::size_t start, bool is_named) {
  if (const std::size_t end = skip_any(site, start, ">|-"); end > start && site.at(end) == '\n') {
    start = skip_line_prefix(site, end + 1);
  }
  const bool in_tag = site.at(start - 1) == '>';
  Value value = value_at(site, start, Form::line_rest, in_tag ? "<" : "");
  if (has_lower(name.in(site.text))) {
    value.form = is_named && value.form == Form::line_rest ? Form::code : Form::nearby;
  }
  return value;
}

/// The "value" member of the object that `name` names, in JSON, YAML, HCL or XML: after `name: KEY`, `key="KEY"` or
/// `"KEY": {`.
Value value_member(const Site& site, Span name) {
  std::size_t at = skip_any(site, name.end, "\"': =");
  const bool opens_object = site.at(at) == '{' && is_quote_mark(site.at(name.end));
  const bool is_named = names_its_object(site, name);
  at += site.at(at) == '{' ? 1U : 0U;
  // Other members may come between only where the name is surely the object's.
  const bool may_skip = opens_object || is_named;
  const std::string_view text = site.text.substr(0, name.end + (may_skip ? max_object_bytes : 2 * max_name_bytes));
  for (int depth = 0; at < text.size() && depth >= 0;) {
    const char c = text[at];
    if (c == '\n') {
      at = skip_line_prefix(site, at + 1);
      depth = site.at(at) == '\n' ? -1 : depth;
    } else if (!text::is_word(c)) {
      depth += static_cast<int>(text::is_one_of(c, "{[")) - static_cast<int>(text::is_one_of(c, "}]"));
      depth = stands_at(site, at, "/>") || (!may_skip && !text::is_one_of(c, " \t,\"")) ? -1 : depth;
      ++at;
    } else {
      const Span key{at, end_of_run(text, at, text::is_word)};
      const std::string_view word = key.in(text);
      const std::size_t start = depth == 0 ? start_of_member_value(site, key) : npos;
      if (start != npos &&
          (text::ends_caseless(word, "value") || (may_skip && text::equal_caseless(word, "default")))) {
        return member_value_at(site, name, start, is_named);
      }
      depth = !may_skip || (start != npos && is_naming_member(word)) ? -1 : depth;
      at = key.end;
    }
  }
  return {};
}

/// The forms with no operator, such as `--password x`, `<password>x<`, `ENV KEY x`, `('KEY', 'x')` and `setKey("x")`.
Value value_without_operator(const Site& site, Span name, std::size_t at) {
  const std::string_view before = site.before(name.begin, 48);
  const bool is_flag = name.in(site.text).starts_with("--");
  if (site.at(name.end) == '>' && before.ends_with('<')) {
    const Value content = value_at(site, skip_gap(site, name.end + 1), Form::literal, "<");
    return content.span.size() > max_judged_bytes || stands_at(site, skip_gap(site, content.span.end), "</") ? content
                                                                                                             : Value{};
  }
  if (const Value member = value_member(site, name); member.span.begin > 0) {
    return member;
  }
  if (const Value fallback = fallback_value(site, at); fallback.span.begin > 0) {
    return fallback;
  }
  if (is_quote_mark(site.at(name.end))) {
    if (site.at(at) == '>') { // <entry key="KEY">
      return {value_at(site, at + 1, Form::nearby, "<").span, Form::nearby, "<", true};
    }
    if (is_quote_mark(site.at(at)) && follows_set(site, name)) {
      return nearby_value(site, at);
    }
    const std::size_t second = skip_gap(site, at + 1);
    if (site.at(at) != ',' || !is_quote_mark(site.at(second)) ||
        (!is_flag && site.at(name.begin - 2) != '(' && !site.before(name.begin - 1, 2).starts_with("( "))) {
      return {};
    }
    return !has_lower(name.in(site.text)) || (is_flag && site.at(second + 1) != '-')
               ? value_at(site, second, Form::literal, "")
               : nearby_value(site, second);
  }
  for (const std::string_view link : {"(", "{", "--body ", "[None]:"}) {
    if (const std::size_t start = skip_blanks(site, at + link.size()); stands_at(site, at, link)) {
      return is_quote_mark(site.at(start)) || link.size() > 2 ? nearby_value(site, start) : Value{};
    }
  }
  if (at == name.end || site.at(at) == '-') {
    return {};
  }
  if (before.ends_with("ENV ") || (before.ends_with("#define ") && is_quote_mark(site.at(at))) ||
      (text::contains(before, "login ") && text::contains(site.before(name.begin, 128), "machine "))) {
    return value_at(site, at, Form::line_rest, "");
  }
  if (is_flag || follows_set(site, name)) {
    const Value word = value_at(site, at, Form::code, "");
    return word.span.size() <= 64 && is_scrambled(word.span.in(site.text)) ? word : value_at(site, at, Form::code, ")");
  }
  if (name.in(site.text) == "PASSWORD" && site.at(at) == '\'') {
    return value_at(site, at, Form::literal, ""); // SQL
  }
  return nearby_value(site, stands_at(site, at, "is ") || stands_at(site, at, "is:") ? skip_blanks(site, at + 3) : at);
}

/// After "name:" or "name =". `sign` is the operator's place.
Value value_after_sign(const Site& site, Span name, std::size_t sign) {
  const std::size_t start = skip_blanks(site, sign + 1);
  const char opening = site.at(name.begin - 1);
  const bool quoted_name = is_quote_mark(site.at(name.end));
  // "password: " is a prompt. But a damaged line is read with its escapes gone, as in "password: "s3cr3t"".
  const bool opens_value =
      text::is_alnum(site.at(start + 1)) || (site.at(start + 1) == opening && site.at(start + 2) == opening);
  if (is_quote_mark(opening) && site.at(start) == opening && !quoted_name && !opens_value) {
    return {};
  }
  if (const std::size_t line_end = skip_any(site, start, ">|-+("); site.at(line_end) == '\n') {
    // A formatter's wrapped line, or a block in YAML.
    const std::size_t next = skip_line_prefix(site, line_end + 1);
    if (!text::is_blank(site.at(next - 1))) {
      return {};
    }
    if (is_quote_mark(site.at(next))) {
      return nearby_value(site, next);
    }
    if (text::is_one_of(site.at(start), ">|")) {
      const Value first = value_at(site, next, Form::line_rest, "");
      return first.form == Form::code ? nearby_value(site, next) : first;
    }
    return stands_at(site, next, "value:") ? value_member(site, name) : Value{};
  }
  if (const std::size_t first = skip_gap(site, start + 1); site.at(start) == '[' && is_quote_mark(site.at(first))) {
    return nearby_value(site, first);
  }
  if (const Value member = site.at(start) == '{' ? value_member(site, name) : Value{}; member.span.begin > 0) {
    return member;
  }
  const Value value = value_at(site, start, Form::line_rest, quoted_name ? code_stops : "");
  if (const std::size_t equals = skip_blanks(site, value.span.end);
      site.at(sign) == ':' && value.form == Form::code && stands_at(site, equals, "= ")) {
    return value_at(site, skip_blanks(site, equals + 1), Form::code, code_stops); // name: type = value
  }
  if (value.quoted || (value.form != Form::code && value.span.size() <= max_judged_bytes)) {
    return value;
  }
  Value part = value_at(site, start, Form::code, code_stops);
  const bool is_statement = site.at(sign) == '=' && site.at(part.span.end) == ';';
  part.form = is_statement ? Form::nearby : part.form;
  return part;
}

} // namespace

Value value_after(const Site& site, Span name) {
  std::size_t at = name.end;
  at += is_quote_mark(site.at(at)) ? 1U : 0U;
  at += site.at(at) == ']' && at > name.end ? 1U : 0U;
  at = skip_blanks(site, at);
  if (stands_at(site, at, "==") || stands_at(site, at, "::")) {
    return {};
  }
  if (stands_at(site, at, "=>") || stands_at(site, at, ":=") || stands_at(site, at, "?=")) {
    return value_at(site, skip_blanks(site, at + 2), Form::code, code_stops);
  }
  if (site.at(at) != '=' && site.at(at) != ':') {
    return value_without_operator(site, name, at);
  }
  if (site.at(name.end) == ':' && site.before(site.start_of_run(name.begin, 64, is_dotted_name_part), 2) == "${") {
    return default_in_braces(site, name.end + 1);
  }
  const bool tight = site.at(at) == '=' && at == name.end && !text::is_blank(site.at(at + 1));
  return tight ? value_after_tight_equals(site, name, at + 1) : value_after_sign(site, name, at);
}

} // namespace annals::redact
