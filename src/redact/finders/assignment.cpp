// Secrets known only by the name they are given: whether the value that follows such a name is one.
#include "redact/finders/finders.hpp"

#include "io/text.hpp"
#include "redact/finders/value_syntax.hpp"
#include "redact/values.hpp"

#include <algorithm>
#include <array>

namespace annals::redact {
namespace {

constexpr std::size_t max_name_bytes = 64;

bool is_name_part(char c) {
  return io::is_word(c) || c == '-';
}

template <typename Test>
std::size_t end_of_run(std::string_view text, std::size_t at, const Test& test) {
  while (at < text.size() && test(text[at])) {
    ++at;
  }
  return at;
}

bool is_expression(std::string_view value, Form form) {
  const std::string_view head =
      value.substr(0, end_of_run(value, 0, [](char c) { return io::is_word(c) || io::is_one_of(c, ".:?!&*$@->|"); }));
  const bool is_name = head.size() == value.size();
  const bool dotted = io::contains(value, ".") || io::contains(value, "::") || io::contains(value, "->");
  const bool surely_code = is_name ? dotted && promise_of(value) != Promise::nothing
                                   : value[head.size()] == '(' && io::is_one_of(value.back(), "()");
  if (is_scrambled(value) && !surely_code) {
    return false;
  }
  const bool call = !is_name && io::is_one_of(value[head.size()], "([<{") &&
                    (form != Form::line_rest || io::is_one_of(value.back(), "([{)]}>?!") || !looks_random(value));
  const bool type_of_secret = io::is_upper(value.front()) && promise_of(value) == Promise::key;
  const bool member =
      is_name && (type_of_secret || (dotted && (!looks_random(value) || promise_of(value) != Promise::nothing)));
  return call || member || io::is_one_of(value.front(), "([{<");
}

bool is_path_or_url(std::string_view value) {
  const bool rooted = value.starts_with("~/") || value.starts_with("./") || value.starts_with("../") ||
                      value.substr(1).starts_with(":\\");
  const bool absolute =
      value.starts_with('/') &&
      (value.size() < 20 || static_cast<std::size_t>(std::ranges::count_if(value, io::is_upper)) * 5 < value.size());
  return rooted || (absolute && !is_scrambled(value)) || io::contains(value.substr(0, 16), "://") ||
         value.starts_with("arn:");
}

/// A passphrase is a few lower-case words; a message or a label starts with a capital or mentions the secret.
bool is_passphrase(std::string_view value) {
  const std::string lower = io::lowered(value);
  return value.size() >= 16 && value.size() <= 64 &&
         (std::ranges::any_of(value, io::is_digit) ? !io::contains(value, ". ") : lower == value) &&
         std::ranges::none_of(std::array{"pass", "secret", "the ", " is ", " of ", " to ", " + ", ", ", "\n"},
                              [&](const char* word) { return io::contains(lower, word); });
}

/// Words in prose and names in code stand near "key" and "token" too, and so do hashes and ids.
bool is_secret_nearby(std::string_view value, bool quoted, Promise promise) {
  const bool is_token = std::ranges::all_of(value, [](char c) { return is_name_part(c) || io::is_one_of(c, "+/="); });
  if (promise != Promise::password) {
    return is_token && value.size() >= 20 && (is_scrambled(value) || (quoted && looks_random(value)));
  }
  const bool has_digit = std::ranges::any_of(value, io::is_digit);
  return is_scrambled(value) ? quoted || is_token || has_digit
                             : quoted && has_digit && std::ranges::any_of(value, io::is_alpha);
}

bool is_secret(std::string_view text, const Value& found, Promise promise) {
  const std::string_view value = found.span.in(text);
  const Form form = found.form;
  if (value.size() > max_judged_bytes) {
    return !io::contains(value, " ") && !io::contains(value, "\n") && !io::is_one_of(value.front(), "[{") &&
           (form != Form::nearby || is_secret_nearby(value, found.quoted, Promise::key));
  }
  const bool is_data = form == Form::literal || (found.quoted && form == Form::nearby);
  if (value.size() < 6 || is_placeholder(value) || is_path_or_url(value) || (!is_data && is_expression(value, form))) {
    return false;
  }
  if (std::ranges::any_of(value, io::is_space)) {
    return promise == Promise::password && form != Form::nearby && is_passphrase(value);
  }
  if (form == Form::nearby) {
    return is_secret_nearby(value, found.quoted, promise);
  }
  if (promise == Promise::maybe_key) {
    return value.size() >= 16 && looks_random(value);
  }
  if (looks_random(value) || is_scrambled(value)) {
    return true;
  }
  // Too many capitals for camelCase, and too few for a constant.
  const auto capitals = static_cast<std::size_t>(std::ranges::count_if(value, io::is_upper));
  if (value.size() >= 12 && std::ranges::all_of(value, io::is_alpha) && capitals * 3 >= value.size() &&
      capitals < value.size() && promise_of(value) == Promise::nothing) {
    return true;
  }
  const bool has_digit = std::ranges::any_of(value, io::is_digit);
  if (promise != Promise::password) {
    return has_digit && std::ranges::any_of(value, io::is_alpha) && value.size() >= (form == Form::literal ? 10U : 16U);
  }
  const bool has_symbol = std::ranges::any_of(value.substr(1), [](char c) { return io::is_one_of(c, "!@#$%^&*+"); });
  const bool is_type = io::is_listed(value, "bytes32 uint256 uint64 int64 float64 uint8array");
  const bool plain_word = form == Form::line_rest && value.size() >= 10 && std::ranges::all_of(value, io::is_lower);
  return !is_type && (form == Form::literal || has_digit || (has_symbol && value.back() != '!') || plain_word);
}

/// The credentials after any scheme, such as "Bearer", in a header's value that starts at `at`.
Span credentials(std::string_view text, std::size_t at) {
  const auto is_token_part = [](char c) { return io::is_word(c) || io::is_one_of(c, "-.~+/=:|"); };
  const Span scheme{at, end_of_run(text.substr(0, at + 16), at, [](char c) { return io::is_alpha(c) || c == '-'; })};
  const bool has_scheme = text.substr(scheme.end).starts_with(' ') && !is_scrambled(scheme.in(text));
  const bool known =
      has_scheme &&
      io::is_listed(scheme.in(text), "basic bearer token bot apikey api-key key negotiate ntlm ssws splunk");
  at = has_scheme ? end_of_run(text.substr(0, at + 32), scheme.end, io::is_blank) : at;
  Span token{at, end_of_run(text, at, is_token_part)};
  while (!token.empty() && io::is_one_of(text[token.end - 1], ".:")) {
    --token.end;
  }
  const std::string_view value = token.in(text);
  const bool encoded = io::is_listed(scheme.in(text), "basic") && value.size() >= 8 && value.size() % 4 == 0 &&
                       std::ranges::any_of(value.substr(1), io::is_upper);
  return (encoded && !is_placeholder(value)) ||
                 is_secret(text, {token, known ? Form::literal : Form::code}, Promise::key)
             ? token
             : Span{};
}

/// From the first cookie's value to the last one's, in a header's value that starts at `at`.
Span cookies(std::string_view text, std::size_t at) {
  Span found;
  for (int pairs = 0; at < text.size() && (pairs < 8 || !found.empty()); ++pairs) {
    const Span name{
        at, end_of_run(text.substr(0, at + max_name_bytes), at, [](char c) { return is_name_part(c) || c == '.'; })};
    if (name.empty() || !text.substr(name.end).starts_with('=') ||
        io::is_listed(name.in(text), "path domain expires max-age samesite")) {
      break;
    }
    const std::size_t quote = text.substr(name.end).starts_with("=\"") ? 1 : 0;
    const std::size_t begin = name.end + 1 + quote;
    const Span value{begin, std::min(text.find_first_of("; \t\n\"'`\\", begin), text.size())};
    if (value.size() > max_judged_bytes || (value.size() >= 8 && !is_placeholder(value.in(text)))) {
      found = {found.empty() ? value.begin : found.begin, value.end};
    }
    at = std::min(value.end + quote, text.size());
    if (!text.substr(at).starts_with(';')) {
      break;
    }
    at += text.substr(at).starts_with("; ") ? 2U : 1U;
  }
  return found;
}

/// As in `RESET_PASSWORD = "auth/RESET_PASSWORD"` and `LN_userPassword = "userPassword"`.
bool repeats_name(std::string_view value, std::string_view name) {
  return name.ends_with(value) || value.ends_with(std::string("/").append(name));
}

Found judged(const Site& site, const Value& value, std::string_view name, Promise promise) {
  if (value.span.begin == 0) {
    return {};
  }
  if (promise == Promise::authorization || promise == Promise::cookie) {
    if (value.form == Form::nearby && !value.quoted) {
      return {};
    }
    return promise == Promise::cookie ? Found{cookies(site.text, value.span.begin), "cookie"}
                                      : Found{credentials(site.text, value.span.begin), "authorization"};
  }
  if (value.span.empty() || !is_secret(site.text, value, promise) || repeats_name(value.span.in(site.text), name)) {
    return {};
  }
  const std::string lower = io::lowered(name);
  if (io::contains(lower, "secret") && io::contains(lower, "access") && value.span.size() == 40) {
    return {value.span, "aws-secret-key"};
  }
  return {value.whole(site), promise == Promise::password && !io::contains(lower, "secret") ? "password" : ""};
}

/// For a name that ends a JSON string, whose value is another string or a number.
Found in_later_scope(const Site& site, Span name, Promise promise) {
  const View& view = site.view;
  Span scope = view.value_of(site.scope);
  Form form = Form::literal;
  if (scope.empty()) {
    // The view keeps JSON's punctuation, so arrays and name-value pairs read as they do in text.
    const Value value = value_after(
        {view, site.rule, site.scope, view.text().substr(site.scope.begin, name.end + max_judged_bytes), site.hit},
        name);
    scope = value.span.begin > name.end ? view.scope_at(site.scope.begin + value.span.begin) : Span{};
    form = value.form == Form::nearby ? Form::nearby : Form::literal;
  }
  if (scope.empty() || view.is_key(scope) || (view.is_number(scope) && promise != Promise::password)) {
    return {};
  }
  const Site through{view, site.rule, site.scope, Span{site.scope.begin, scope.end}.in(view.text()), site.hit};
  Found found = judged(
      through, {.span = {scope.begin - site.scope.begin, scope.end - site.scope.begin}, .form = form, .quoted = true},
      name.in(site.text), promise);
  if (!found.span.empty() && view.is_key(site.scope) && view.text()[scope.begin - 2] == '[') {
    found.span.end = std::max(found.span.end, view.end_of_siblings(scope, std::size_t{64} << 10) - site.scope.begin);
  }
  return found;
}

Promise promise_at(const Site& site, Span name) {
  std::string_view word = name.in(site.text);
  if (io::equal_caseless(word, "key")) {
    const std::string_view before = site.before(name.begin, 8);
    const bool qualified = io::ends_caseless(before, "access ") || io::ends_caseless(before, "api ") ||
                           io::ends_caseless(before, "secret ");
    return qualified || before.ends_with('?') || before.ends_with('&') ? Promise::maybe_key : Promise::nothing;
  }
  // A plural promises a secret only where a list follows.
  const Promise promise = promise_of(word);
  const bool is_list =
      word.ends_with('s') && io::contains(site.view.text().substr(site.scope.begin + name.end, 5), "[");
  return promise == Promise::nothing && is_list ? promise_of(word.substr(0, word.size() - 1)) : promise;
}

} // namespace

bool may_end_a_name(std::string_view text, Span hit) {
  const std::string_view rest = text.substr(hit.end, 10);
  if (rest.empty() || !io::is_lower(rest.front())) {
    return true;
  }
  if (rest.front() == 's') {
    return io::is_one_of('[', rest.substr(0, 6)) || io::equal_caseless(hit.in(text), "credential");
  }
  return rest.starts_with("word") || rest.starts_with("wd") || rest.starts_with("phrase") ||
         rest.starts_with("orization");
}

Found find_assignment(const Site& site) {
  const Span name = site.widened(site.hit, max_name_bytes, is_name_part);
  const bool ends_scope = name.end == site.text.size();
  if (ends_scope ? !site.view.is_json() : !io::is_one_of(site.at(name.end), "\"'` \t\n=:>({")) {
    return {};
  }
  const Promise promise = promise_at(site, name);
  if (promise == Promise::nothing) {
    return {};
  }
  return ends_scope ? in_later_scope(site, name, promise)
                    : judged(site, value_after(site, name), name.in(site.text), promise);
}

} // namespace annals::redact
