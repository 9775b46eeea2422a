#include "redact/finders/value_syntax.hpp"

#include "io/text.hpp"
#include "redact/values.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

constexpr std::string_view code_stops = ",;)]}";

bool is_quote(char c) {
  return c == '"' || c == '\'' || c == '`';
}

std::size_t after_any(const Site& site, std::size_t at, std::string_view bytes) {
  for (const std::size_t limit = at + 48; at < limit && io::is_one_of(site.at(at), bytes);) {
    ++at;
  }
  return at;
}

std::size_t after_blanks(const Site& site, std::size_t at) {
  return after_any(site, at, " \t");
}

bool has(const Site& site, std::size_t at, std::string_view text) {
  return at <= site.text.size() && io::starts_caseless(site.text.substr(at), text);
}

bool is_shouted(const Site& site, Span name) {
  return std::ranges::none_of(name.in(site.text), io::is_lower);
}

/// An escape belongs to the text around a value; the next layer sees it decoded.
bool starts_escape(const Site& site, std::size_t at) {
  return site.at(at) == '\\' && (io::is_one_of(site.at(at + 1), "nrt\"'\\") || has(site, at, "\\u00"));
}

bool ends_line(const Site& site, std::size_t at) {
  const std::size_t next = after_blanks(site, at);
  return next >= site.text.size() || site.at(next) == '\n' || (next > at && site.at(next) == '#');
}

Value quoted_value(const Site& site, std::size_t at) {
  const char quote = site.at(at);
  at += site.at(at + 1) == quote && site.at(at + 2) == quote ? 3U : 1U;
  bool spaced = false;
  std::size_t end = at;
  for (; end < site.text.size() && site.text[end] != quote && site.text[end] != '\n'; ++end) {
    spaced = spaced || site.text[end] == ' ';
    if (spaced && end - at > max_judged_bytes) {
      break;
    }
    end += site.text[end] == '\\' && site.at(end + 1) != '\n' ? 1U : 0U;
  }
  end = std::min(end, site.text.size());
  // Output may be cut off before the closing quote, but so may the quote be one that closes something else.
  const bool closed = site.at(end) == quote;
  return closed || !spaced ? Value{.span = {at, end}, .form = closed ? Form::literal : Form::code, .quoted = true}
                           : Value{};
}

/// `stops` end the value, besides spaces, quotes and escapes.
Span bare_value(const Site& site, std::size_t at, std::string_view stops, std::size_t limit = max_judged_bytes + 1) {
  std::size_t end = at;
  for (; static_cast<unsigned char>(site.at(end)) > ' ' && !is_quote(site.at(end)) &&
         !io::is_one_of(site.at(end), stops) && !starts_escape(site, end);
       ++end) {
    if (end - at == limit) {
      return {at, end};
    }
  }
  while (end > at && io::is_one_of(site.at(end - 1), ".,;:\\")) {
    --end;
  }
  return {at, end};
}

/// Where the literal starts in a conversion such as `[]byte("x")`; `npos` if there is none at `at`.
std::size_t converted_literal(const Site& site, std::size_t at) {
  for (const std::string_view call :
       {"[]byte(", "Buffer.from(", "String::from(", "Some(", "SecretStr(", "bytes.fromhex(", "new String(",
        "new TextEncoder().encode(", "Encoding.UTF8.GetBytes("}) {
    if (is_quote(site.at(at + call.size())) && has(site, at, call)) {
      return at + call.size();
    }
  }
  return npos;
}

Value value_at(const Site& site, std::size_t at, Form form, std::string_view stops) {
  if (const std::size_t literal = converted_literal(site, at); literal != npos) {
    return quoted_value(site, literal);
  }
  const bool has_prefix = io::is_one_of(site.at(at), "br@") && is_quote(site.at(at + 1)) && form != Form::literal &&
                          !ends_line(site, at + 2);
  at += has_prefix ? 1U : 0U;
  if (is_quote(site.at(at))) {
    return quoted_value(site, at);
  }
  const Span span = bare_value(site, at, stops);
  const bool is_cut = span.size() > max_judged_bytes;
  return {span, form == Form::line_rest && !is_cut && !ends_line(site, span.end) ? Form::code : form, stops};
}

Value nearby_value(const Site& site, std::size_t at) {
  Value value = value_at(site, at, Form::code, code_stops);
  value.form = Form::nearby;
  return value;
}

/// Whether `name`, with any dotted words before it, opens a line or a string, or follows a blank.
bool stands_alone(const Site& site, Span name) {
  const std::size_t begin =
      site.widened({name.begin, name.begin}, 64, [](char c) { return io::is_word(c) || c == '.' || c == '-'; }).begin;
  return begin == 0 || io::is_space(site.at(begin - 1)) || is_quote(site.at(begin - 1)) ||
         !io::is_ascii(site.at(begin - 1));
}

/// After "NAME=" with no spaces.
Value value_after_tight_equals(const Site& site, Span name, std::size_t at) {
  const char before = site.at(name.begin - 1);
  if (before == '?' || before == '&') {
    return value_at(site, at, Form::literal, "&#<>)");
  }
  const bool is_argument = before == '(' || site.before(name.begin, 2) == ", ";
  if (before == ';' || (!is_argument && io::is_upper(site.at(name.begin)) && !is_shouted(site, name))) {
    return value_at(site, at, Form::literal, ";"); // a connection string
  }
  if (is_shouted(site, name) || site.at(name.begin) == '-') {
    return value_at(site, at, Form::literal, "");
  }
  const Value whole_line = value_at(site, at, Form::line_rest, "");
  const std::string_view text = whole_line.span.in(site.text);
  const bool is_property = whole_line.form == Form::line_rest &&
                           (text.find_first_of("()[]{},&") == npos ||
                            (!is_argument && stands_alone(site, name) && text.size() <= 64 && is_scrambled(text)));
  return is_property ? whole_line : value_at(site, at, Form::code, ",;&)]}<>");
}

/// After `name: KEY`, `"name": "KEY",`, `key="KEY"` or `"KEY": {`, the member called "value".
Value value_member(const Site& site, Span name, std::size_t at) {
  const std::size_t member = after_any(site, at, " \t\n,\"{");
  const std::size_t sign = member + 5 + (is_quote(site.at(member + 5)) ? 1 : 0);
  if (member == name.end || !has(site, member, "value") || !io::is_one_of(site.at(sign), ":=")) {
    return {};
  }
  const std::size_t start = after_blanks(site, sign + 1);
  return is_shouted(site, name) ? value_at(site, start, Form::line_rest, "") : nearby_value(site, start);
}

/// The forms with no operator, such as `--password x`, `<password>x<`, `ENV KEY x`, `('KEY', 'x')` and `setKey("x")`.
Value value_without_operator(const Site& site, Span name, std::size_t at) {
  const std::string_view before = site.before(name.begin, 48);
  const bool is_flag = name.in(site.text).starts_with("--");
  if (site.at(name.end) == '>' && before.ends_with('<')) {
    const Span content = bare_value(site, name.end + 1, "<");
    return content.size() > max_judged_bytes || has(site, content.end, "</") ? Value{content, Form::literal, "<"}
                                                                             : Value{};
  }
  if (const Value member = value_member(site, name, at); member.span.begin > 0) {
    return member;
  }
  if (is_quote(site.at(name.end))) {
    const std::size_t second = after_any(site, at + 1, " \t\n");
    if (site.at(at) != ',' || !is_quote(site.at(second)) || (!is_flag && site.at(name.begin - 2) != '(')) {
      return {};
    }
    return is_shouted(site, name) || (is_flag && site.at(second + 1) != '-') ? quoted_value(site, second)
                                                                             : nearby_value(site, second);
  }
  for (const std::string_view link : {"(", "{", "||", "??", "--body ", "[None]:"}) {
    if (const std::size_t start = after_blanks(site, at + link.size()); has(site, at, link)) {
      return is_quote(site.at(start)) || link.size() > 2 ? nearby_value(site, start) : Value{};
    }
  }
  if (at == name.end || site.at(at) == '-') {
    return {};
  }
  if (before.ends_with("ENV ") || (before.ends_with("#define ") && is_quote(site.at(at))) ||
      (io::contains(before, "login ") && io::contains(site.before(name.begin, 128), "machine "))) {
    return value_at(site, at, Form::line_rest, "");
  }
  if (is_flag || before.ends_with("configure set ")) {
    const Value word = value_at(site, at, Form::code, "");
    return word.span.size() <= 64 && is_scrambled(word.span.in(site.text)) ? word : value_at(site, at, Form::code, ")");
  }
  if (name.in(site.text) == "PASSWORD" && site.at(at) == '\'') {
    return quoted_value(site, at); // SQL
  }
  return nearby_value(site, has(site, at, "is ") || has(site, at, "is:") ? after_blanks(site, at + 3) : at);
}

/// After "name:" or "name =". `sign` is the operator's place.
Value value_after_sign(const Site& site, Span name, std::size_t sign) {
  const std::size_t start = after_blanks(site, sign + 1);
  const char opening = site.at(name.begin - 1);
  const bool quoted_name = is_quote(site.at(name.end));
  // "password: " is a prompt. But a damaged line is read with its escapes gone, as in "password: "s3cr3t"".
  const bool opens_value =
      io::is_alnum(site.at(start + 1)) || (site.at(start + 1) == opening && site.at(start + 2) == opening);
  if (is_quote(opening) && site.at(start) == opening && !quoted_name && !opens_value) {
    return {};
  }
  if (const std::size_t line_end = after_any(site, start, ">|-"); site.at(line_end) == '\n') {
    // A formatter's wrapped line, or a block in YAML.
    const std::size_t next = after_blanks(site, line_end + 1);
    return next > line_end + 1 && (line_end > start || is_quote(site.at(next))) ? nearby_value(site, next) : Value{};
  }
  if (const std::size_t first = after_any(site, start + 1, " \t\n");
      site.at(start) == '[' && is_quote(site.at(first))) {
    return nearby_value(site, first);
  }
  if (const Value member = site.at(start) == '{' ? value_member(site, name, start) : Value{}; member.span.begin > 0) {
    return member;
  }
  const Value value = value_at(site, start, Form::line_rest, quoted_name ? code_stops : "");
  if (const std::size_t equals = after_blanks(site, value.span.end);
      site.at(sign) == ':' && value.form == Form::code && has(site, equals, "= ")) {
    return value_at(site, after_blanks(site, equals + 1), Form::code, code_stops); // name: type = value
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

Span Value::whole(const Site& site) const {
  return quoted || span.size() <= max_judged_bytes ? span : bare_value(site, span.begin, stops, npos);
}

Value value_after(const Site& site, Span name) {
  std::size_t at = name.end;
  at += is_quote(site.at(at)) ? 1U : 0U;
  at += site.at(at) == ']' && at > name.end ? 1U : 0U;
  at = after_blanks(site, at);
  if (has(site, at, "==") || has(site, at, "::")) {
    return {};
  }
  if (has(site, at, "=>") || has(site, at, ":=")) {
    return value_at(site, after_blanks(site, at + 2), Form::code, code_stops);
  }
  if (site.at(at) != '=' && site.at(at) != ':') {
    return value_without_operator(site, name, at);
  }
  const bool tight = site.at(at) == '=' && at == name.end && !io::is_blank(site.at(at + 1));
  return tight ? value_after_tight_equals(site, name, at + 1) : value_after_sign(site, name, at);
}

} // namespace annals::redact
