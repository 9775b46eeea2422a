// Secrets known only by the name they are given: in code, dotenv, JSON, YAML, XML, headers, URLs and command lines.
#include "redact/finders/finders.hpp"

#include "io/text.hpp"
#include "redact/values.hpp"

#include <algorithm>
#include <array>

namespace annals::redact {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t max_name_bytes = 64;
/// An unbroken value longer than this is taken for a secret unseen, so that a refusal takes bounded time.
constexpr std::size_t max_judged_bytes = 200;

/// How sure it is that a value is data and not an expression.
enum class Form : std::uint8_t {
  literal,   ///< Quoted, or in a syntax that has no expressions.
  line_rest, ///< All that follows "name:" or "name =" on its line, as in YAML and INI but also in code.
  code,
};

struct Value {
  Span span;
  Form form = Form::code;
};

bool is_name_part(char c) {
  return io::is_word(c) || c == '-';
}
bool is_quote(char c) {
  return c == '"' || c == '\'' || c == '`';
}

std::size_t after_blanks(const Site& site, std::size_t at) {
  for (const std::size_t limit = at + 48; at < limit && io::is_blank(site.at(at));) {
    ++at;
  }
  return at;
}

bool has(const Site& site, std::size_t at, std::string_view text) {
  return at <= site.text.size() && io::starts_caseless(site.text.substr(at), text);
}

/// An escape belongs to the text around a value; the next layer sees it decoded.
bool starts_escape(const Site& site, std::size_t at) {
  return site.at(at) == '\\' && (io::is_one_of(site.at(at + 1), "nrt\"'\\") || has(site, at, "\\u00"));
}

Value quoted_value(const Site& site, std::size_t at) {
  const char quote = site.at(at++);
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
  return site.at(end) == quote || !spaced ? Value{{at, end}, site.at(end) == quote ? Form::literal : Form::code}
                                          : Value{};
}

/// `stops` end the value, besides spaces, quotes and escapes.
Span bare_value(const Site& site, std::size_t at, std::string_view stops) {
  std::size_t end = at;
  while (static_cast<unsigned char>(site.at(end)) > ' ' && !is_quote(site.at(end)) &&
         !io::is_one_of(site.at(end), stops) && !starts_escape(site, end)) {
    ++end;
  }
  while (end > at && io::is_one_of(site.at(end - 1), ".,;:\\")) {
    --end;
  }
  return {at, end};
}

bool ends_line(const Site& site, std::size_t at) {
  const std::size_t next = after_blanks(site, at);
  return next >= site.text.size() || site.at(next) == '\n' || (next > at && site.at(next) == '#');
}

Value value_at(const Site& site, std::size_t at, Form form, std::string_view stops) {
  at += io::is_one_of(site.at(at), "br@") && is_quote(site.at(at + 1)) && form != Form::literal &&
                !ends_line(site, at + 2)
            ? 1U
            : 0U;
  if (is_quote(site.at(at))) {
    return quoted_value(site, at);
  }
  const Span span = bare_value(site, at, stops);
  return {span, form == Form::line_rest && !ends_line(site, span.end) ? Form::code : form};
}

/// After "NAME=" with no spaces.
Value value_after_tight_equals(const Site& site, Span name, std::size_t at) {
  const char before = site.at(name.begin - 1);
  if (before == '?' || before == '&') {
    return value_at(site, at, Form::literal, "&#<>)");
  }
  const bool is_argument = before == '(' || site.before(name.begin, 2) == ", ";
  if (before == ';' ||
      (!is_argument && io::is_upper(site.at(name.begin)) && std::ranges::any_of(name.in(site.text), io::is_lower))) {
    return value_at(site, at, Form::literal, ";"); // a connection string
  }
  if (std::ranges::none_of(name.in(site.text), io::is_lower) || site.at(name.begin) == '-') {
    return value_at(site, at, Form::literal, "");
  }
  const Value whole_line = value_at(site, at, Form::line_rest, "");
  const bool is_property =
      whole_line.form == Form::line_rest && whole_line.span.in(site.text).find_first_of("()[]{},&") == npos;
  return is_property ? whole_line : value_at(site, at, Form::code, ",;&)]}<>");
}

/// The forms with no operator: `--password x`, `<password>x<`, `ENV KEY x`, `('KEY', 'x')`, `name: KEY` + `value: x`.
Value value_without_operator(const Site& site, Span name, std::size_t at) {
  const std::string_view before = site.before(name.begin, 48);
  const bool shouted = std::ranges::none_of(name.in(site.text), io::is_lower);
  if (site.at(name.end) == '>' && before.ends_with('<')) {
    const Span content = bare_value(site, name.end + 1, "<");
    return has(site, content.end, "</") ? Value{content, Form::literal} : Value{};
  }
  if (shouted) {
    const std::size_t next = site.text.substr(0, at + 48).find_first_not_of(" \t\n,\"", at);
    if (next != npos && has(site, next, "value") && (has(site, next + 5, ":") || has(site, next + 5, "\":"))) {
      return value_at(site, after_blanks(site, site.text.find(':', next) + 1), Form::line_rest, "");
    }
    if (const std::size_t second = after_blanks(site, at + 1); site.at(at) == ',' && is_quote(site.at(name.end)) &&
                                                               is_quote(site.at(second)) &&
                                                               site.at(name.begin - 2) == '(') {
      return quoted_value(site, second);
    }
  }
  if (at == name.end || is_quote(site.at(name.end)) || site.at(at) == '-') {
    return {};
  }
  if (before.ends_with("ENV ") ||
      (io::contains(before, "login ") && io::contains(site.before(name.begin, 128), "machine "))) {
    return value_at(site, at, Form::line_rest, "");
  }
  return name.in(site.text).starts_with("--") || before.ends_with("configure set ")
             ? value_at(site, at, Form::code, ")")
             : Value{};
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
    return value_at(site, after_blanks(site, at + 2), Form::code, ",;)]}");
  }
  if (site.at(at) != '=' && site.at(at) != ':') {
    return value_without_operator(site, name, at);
  }
  const std::size_t start = after_blanks(site, at + 1);
  if (site.at(at) == '=' && at == name.end && start == at + 1) {
    return value_after_tight_equals(site, name, start);
  }
  if (is_quote(site.at(start)) && is_quote(site.at(name.begin - 1)) && !is_quote(site.at(name.end)) &&
      site.at(start) == site.at(name.begin - 1)) {
    return {}; // "password: " is a prompt
  }
  const Value value = value_at(site, start, Form::line_rest, "");
  if (const std::size_t equals = after_blanks(site, value.span.end);
      site.at(at) == ':' && value.form == Form::code && has(site, equals, "= ")) {
    return value_at(site, after_blanks(site, equals + 1), Form::code, ",;)]}"); // name: type = value
  }
  return value.form == Form::code && !is_quote(site.at(start)) ? value_at(site, start, Form::code, ",;)]}") : value;
}

bool is_expression(std::string_view value, Form form) {
  const auto is_path_part = [](char c) { return io::is_word(c) || io::is_one_of(c, ".:?!&*$@->|"); };
  const std::string_view head(value.begin(), std::ranges::find_if_not(value, is_path_part));
  const bool call = head.size() < value.size() && io::is_one_of(value[head.size()], "([<{") &&
                    (form == Form::code || io::is_one_of(value.back(), "([{)]}>?!") || !looks_random(value));
  const bool member = head.size() == value.size() &&
                      (io::contains(value, ".") || io::contains(value, "::") || io::contains(value, "->")) &&
                      (!looks_random(value) || promise_of(value) != Promise::nothing);
  return call || member || io::is_one_of(value.front(), "([{<");
}

bool is_path_or_url(std::string_view value) {
  const bool rooted = value.starts_with("~/") || value.starts_with("./") || value.starts_with("../") ||
                      value.substr(1).starts_with(":\\");
  const bool absolute =
      value.starts_with('/') &&
      (value.size() < 20 || static_cast<std::size_t>(std::ranges::count_if(value, io::is_upper)) * 5 < value.size());
  return rooted || absolute || io::contains(value.substr(0, 16), "://") || value.starts_with("arn:");
}

bool is_secret(std::string_view value, Form form, Promise promise) {
  if (value.size() > max_judged_bytes) {
    return !io::contains(value, " ") && !io::contains(value, "\n") && !value.starts_with('[') &&
           !value.starts_with('{');
  }
  if (value.size() < 6 || is_placeholder(value) || is_path_or_url(value) ||
      (form != Form::literal && is_expression(value, form))) {
    return false;
  }
  const bool has_digit = std::ranges::any_of(value, io::is_digit);
  const bool has_letter = std::ranges::any_of(value, io::is_alpha);
  if (std::ranges::any_of(value, io::is_space)) {
    // A passphrase is a few lower-case words; a message or a label starts with a capital or mentions the secret.
    const std::string lower = io::lowered(value);
    return promise == Promise::password && value.size() >= 16 && value.size() <= 64 &&
           (has_digit ? !io::contains(value, ". ") : lower == value) &&
           std::ranges::none_of(std::array{"pass", "secret", "the ", " is ", " of ", " to ", " + ", ", ", "\n"},
                                [&](const char* word) { return io::contains(lower, word); });
  }
  if (promise == Promise::maybe_key) {
    return value.size() >= 16 && looks_random(value);
  }
  if (promise != Promise::password) {
    return looks_random(value) || (has_digit && has_letter && value.size() >= (form == Form::literal ? 10U : 16U));
  }
  const bool has_symbol = std::ranges::any_of(value.substr(1), [](char c) { return io::is_one_of(c, "!@#$%^&*+"); });
  const bool is_type = io::is_listed(value, "bytes32 uint256 uint64 int64 float64 uint8array");
  const bool plain_word = form == Form::line_rest && value.size() >= 10 && std::ranges::all_of(value, io::is_lower);
  return !is_type && (form == Form::literal || has_digit || (has_symbol && value.back() != '!') || plain_word ||
                      looks_random(value));
}

/// The credentials after a scheme such as "Bearer", in a header's value that starts at `at`.
Span credentials(std::string_view text, std::size_t at) {
  const auto token_end = [text](std::size_t from) {
    while (from < text.size() && (io::is_word(text[from]) || io::is_one_of(text[from], "-.~+/=:|"))) {
      ++from;
    }
    return from;
  };
  Span token{at, token_end(at)};
  const bool has_scheme =
      io::is_listed(token.in(text), "basic bearer token bot apikey api-key key negotiate ntlm ssws splunk") &&
      text.substr(token.end).starts_with(' ');
  const bool basic = has_scheme && io::is_listed(token.in(text), "basic");
  if (has_scheme) {
    token = {token.end + 1, token_end(token.end + 1)};
  }
  while (!token.empty() && io::is_one_of(text[token.end - 1], ".:")) {
    --token.end;
  }
  const std::string_view value = token.in(text);
  const bool encoded =
      basic && value.size() >= 8 && value.size() % 4 == 0 && std::ranges::any_of(value.substr(1), io::is_upper);
  return (encoded && !is_placeholder(value)) || is_secret(value, has_scheme ? Form::literal : Form::code, Promise::key)
             ? token
             : Span{};
}

/// From the first cookie's value to the last one's, in a header's value that starts at `at`.
Span cookies(std::string_view text, std::size_t at) {
  Span found;
  for (int pairs = 0; at < text.size() && (pairs < 8 || !found.empty()); ++pairs) {
    const std::string_view head = text.substr(at, max_name_bytes);
    const std::string_view name(head.begin(),
                                std::ranges::find_if_not(head, [](char c) { return is_name_part(c) || c == '.'; }));
    if (name.empty() || !head.substr(name.size()).starts_with('=') ||
        io::is_listed(name, "path domain expires max-age samesite")) {
      break;
    }
    const std::size_t begin = at + name.size() + 1;
    const Span value{begin, std::min(text.find_first_of("; \t\n\"'`\\", begin), text.size())};
    if (value.size() > max_judged_bytes || (value.size() >= 8 && !is_placeholder(value.in(text)))) {
      found = {found.empty() ? value.begin : found.begin, value.end};
    }
    if (!text.substr(value.end).starts_with(';')) {
      break;
    }
    at = value.end + (text.substr(value.end).starts_with("; ") ? 2 : 1);
  }
  return found;
}

Found judged(std::string_view text, Value value, std::string_view name, Promise promise) {
  if (promise == Promise::authorization) {
    return {credentials(text, value.span.begin), "authorization"};
  }
  if (promise == Promise::cookie) {
    return {cookies(text, value.span.begin), "cookie"};
  }
  if (promise == Promise::nothing || value.span.empty() || !is_secret(value.span.in(text), value.form, promise)) {
    return {};
  }
  const std::string lower = io::lowered(name);
  if (io::contains(lower, "secret") && io::contains(lower, "access") && value.span.size() == 40) {
    return {value.span, "aws-secret-key"};
  }
  return {value.span, promise == Promise::password && !io::contains(lower, "secret") ? "password" : ""};
}

} // namespace

Found find_assignment(const Site& site) {
  // Most hits end here, on "tokens" or "keyboard".
  const char next = site.at(site.hit.end);
  if (io::is_lower(next) && !has(site, site.hit.end, "word") && !has(site, site.hit.end, "wd") &&
      !has(site, site.hit.end, "phrase") && !has(site, site.hit.end, "orization") &&
      !has(site, site.hit.begin, "credentials")) {
    return {};
  }
  const Span name = site.widened(site.hit, max_name_bytes, is_name_part);
  if (name.end == site.text.size()) {
    const Span member = site.view.value_of(site.scope);
    const Promise promise = member.empty() ? Promise::nothing : promise_of(name.in(site.text));
    if (promise == Promise::nothing || (site.view.is_number(member) && promise != Promise::password)) {
      return {};
    }
    const Value value{{member.begin - site.scope.begin, member.end - site.scope.begin}, Form::literal};
    return judged(Span{site.scope.begin, member.end}.in(site.view.text()), value, name.in(site.text), promise);
  }
  const char after = site.at(name.end);
  const bool may_assign = is_quote(after) || io::is_space(after) || io::is_one_of(after, "=:>");
  const Promise promise = may_assign ? promise_of(name.in(site.text)) : Promise::nothing;
  if (promise == Promise::nothing) {
    return {};
  }
  const Value value = value_after(site, name);
  return value.span.begin == 0 ? Found{} : judged(site.text, value, name.in(site.text), promise);
}

} // namespace annals::redact
