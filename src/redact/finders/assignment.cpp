// Secrets known only by a name or a label: which names count, and which finders of context.hpp to try for each.
#include "redact/finders/finders.hpp"

#include "redact/finders/context.hpp"
#include "redact/finders/printed_lines.hpp"
#include "redact/finders/value_verdict.hpp"
#include "redact/predicates.hpp"
#include "redact/secret_names.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

std::string_view kind_for(std::string_view name, Promise promise, Span value) {
  const std::string lower = text::lowered(name);
  if (text::contains(lower, "secret")) {
    return text::contains(lower, "access") && value.size() == 40 ? "aws-secret-key" : "";
  }
  return promise == Promise::password ? "password" : "";
}

Found secret_in_value(const Site& site, Value value, std::string_view name, Promise promise) {
  if (value.span.begin == 0) {
    return {};
  }
  if (promise == Promise::authorization || promise == Promise::cookie) {
    if (value.form == Form::nearby && !value.quoted) {
      return {};
    }
    return promise == Promise::cookie ? Found{cookies_in_header(site.text, value.span.begin), "cookie"}
                                      : Found{credentials_in_header(site.text, value.span.begin), "authorization"};
  }
  value = with_rest_of_password(site, value, promise);
  if (value.span.empty() || !is_secret(site.text, value, promise) ||
      is_look_alike(value.span.in(site.text), name, value.form, promise)) {
    return {};
  }
  return {value.whole(site), kind_for(name, promise, value.span)};
}

bool is_declared(const Site& site, Span name) {
  const std::string_view before = site.before(name.begin, 6);
  return before == "const " || ends_with_any(before, {"let ", "var ", "val "});
}

/// The value assigned to `name`, with its replacement in a diff or its continuation lines.
Found assigned_values(const Site& site, Span name, Promise promise) {
  const std::string_view word = name.in(site.text);
  Value value = value_after(site, name);
  if (value.form == Form::line_rest && is_declared(site, name)) {
    value.form = Form::code;
  }
  if (value.form == Form::line_rest && has_foreign_password_word(word)) {
    value.form = Form::nearby; // The known placeholders are all English.
  }
  Found found = secret_in_value(site, value, word, promise);
  if (const Found other = secret_in_value(site, replacement_of(site, value), word, promise); !other.span.empty()) {
    found.add(other.span);
    found.kind = other.kind;
  } else if (!found.span.empty()) {
    for (value = continuation_of(site, value); stands_out_as_secret(value.span.in(site.text), Promise::password);
         value = continuation_of(site, value)) {
      found.more.push_back(value.span);
    }
  }
  return found;
}

Found separate_secret(const Site& site, Span name, Promise promise) {
  return promise == Promise::nothing
             ? Found{}
             : secret_in_value(site, separate_value(site, name, promise), name.in(site.text), promise);
}

/// The value of a name that ends a JSON string, which is a later string or number.
Found in_later_scope(const Site& site, Span name, Promise promise) {
  const View& view = site.view;
  Span scope = view.value_of(site.scope);
  Form form = Form::literal;
  if (scope.empty()) {
    // The view keeps JSON's punctuation, so arrays and name-value pairs read as they do in text.
    const std::size_t lead = std::min<std::size_t>(site.scope.begin, 16);
    const std::size_t begin = site.scope.begin - lead;
    const Site around{view, site.rule, site.scope, view.text().substr(begin, lead + name.end + max_object_bytes), {}};
    const Value value = value_after(around, {lead + name.begin, lead + name.end});
    scope = value.span.begin > lead + name.end ? view.scope_at(begin + value.span.begin) : Span{};
    form = value.form == Form::nearby ? Form::nearby : Form::literal;
  }
  if (scope.empty() || view.is_key(scope) || (view.is_number(scope) && promise != Promise::password)) {
    return {};
  }
  const Site through{view, site.rule, site.scope, Span{site.scope.begin, scope.end}.in(view.text()), site.hit};
  const Span value{scope.begin - site.scope.begin, scope.end - site.scope.begin};
  return secret_in_value(through, {.span = value, .form = form, .quoted = true}, name.in(site.text), promise);
}

/// Test runners print "PASS: name", and a name has words or a path in it.
bool names_a_test(const Site& site, Span pass) {
  const std::string_view rest = site.text.substr(skip_any(site, pass.end, ":] \t"), max_name_bytes);
  const std::string_view word = rest.substr(0, rest.find_first_of(" \n"));
  return site.before(pass.begin, 4) == "--- " || text::starts_caseless(word, "test") ||
         word.find_first_of("/_-.:") != npos;
}

Promise promise_at(const Site& site, Span name) {
  const std::string_view word = name.in(site.text);
  if (text::equal_caseless(word, "key")) {
    const std::string_view before = site.before(name.begin, 16);
    const std::string_view rest = before.substr(0, before.size() - 1);
    const bool qualified =
        ends_with_any(before, {" ", "."}) &&
        text::is_listed(rest.substr(rest.find_last_of(" \t\n*|,.\"'(") + 1),
                        "access api secret private preshared encryption signing master unseal license setup");
    return qualified || before.ends_with('?') || before.ends_with('&') ? Promise::maybe_key : Promise::nothing;
  }
  if (word == "PASS" && site.at(name.end) != '=' && names_a_test(site, name)) {
    return Promise::nothing;
  }
  return promise_of(word);
}

/// The items of a list that is assigned to `name`. A plural such as API_KEYS promises secrets only there.
Found values_in_list(const Site& site, Span name, Promise promise) {
  const std::string_view word = name.in(site.text);
  const bool is_plural = promise == Promise::nothing && text::ends_caseless(word, "s") &&
                         may_assign_list(site.view.text().substr(site.scope.begin + name.end));
  promise = is_plural ? promise_of(word.substr(0, word.size() - 1)) : promise;
  if (promise == Promise::nothing || promise == Promise::authorization || promise == Promise::cookie) {
    return {};
  }
  // The view keeps JSON's punctuation, so a member reads as it does in text.
  const bool is_key = name.end == site.text.size() && site.view.is_key(site.scope);
  const Site through{site.view, site.rule, site.scope, is_key ? site.view.text().substr(site.scope.begin) : site.text};
  Found found = listed_values(through, name, promise, is_plural);
  found.kind = found.span.empty() ? "" : kind_for(word, promise, found.span);
  return found;
}

/// The values of a name that is not part of an assignment: in a table, an SQL statement or a sentence.
Found labelled_values(const Site& site, Span name, Promise promise) {
  const std::string_view word = name.in(site.text);
  if (text::is_listed(word, "auth credential credentials creds") || text::ends_caseless(word, "_auth")) {
    return {password_of_pair(site, name), "password"};
  }
  if (promise == Promise::authorization || promise == Promise::cookie || word == "PASS") {
    return {};
  }
  promise = text::is_listed(word, "pass pw clave") ? Promise::password : promise;
  Found found = table_cells(site, name, promise);
  if (found.span.empty()) {
    found = inserted_values(site, name, promise);
  }
  const bool is_verb =
      text::equal_caseless(word, "pass") && site.at(name.end) == ' ' && !stands_at(site, name.end, " is ");
  if (found.span.empty() && !is_verb) {
    found.span = stated_value(site, name, promise);
  }
  if (found.span.empty() && promise == Promise::password && site.at(name.begin - 1) == '/') {
    found.span = password_of_pair(site, name); // "user/password: kim / x"
  }
  found.kind = found.span.empty() ? "" : kind_for(word, promise, found.span);
  return found;
}

/// A keyword that would be too common alone includes the sign after it, as "pw=" does.
bool ends_in_sign(std::string_view text, Span hit) {
  return text::is_one_of(text[hit.end - 1], ":=\" ");
}

Span name_around_hit(const Site& site) {
  const Span word{site.hit.begin, site.hit.end - (ends_in_sign(site.text, site.hit) ? 1 : 0)};
  Span name = site.widened(word, max_name_bytes, text::is_word_or_dash);
  if (!text::is_ascii(site.at(site.hit.begin)) && !text::is_ascii(site.at(site.hit.end - 1))) {
    // Chinese and Japanese put no space between a word and the Latin letters beside it.
    name = {site.at(site.hit.begin - 1) == '_' ? name.begin : site.hit.begin,
            site.at(site.hit.end) == '_' ? name.end : site.hit.end};
  }
  return name;
}

/// In `arn:aws:secretsmanager:…:secret:shop-db`, what follows names the secret.
bool is_in_resource_name(const Site& site, Span name) {
  const std::string_view lead = site.before(name.begin, 128);
  return lead.ends_with(':') && text::contains(lead.substr(lead.find_last_of(" \n\"'") + 1), "arn:");
}

} // namespace

[[gnu::flatten]] bool may_end_a_name(std::string_view text, Span hit) {
  const std::string_view rest = text.substr(hit.end, 10);
  if (rest.empty() || !text::is_lower(rest.front()) || !text::is_ascii(text[hit.end - 1]) || ends_in_sign(text, hit)) {
    return true;
  }
  if (rest.front() == 's') {
    if (rest.size() > 3 && rest.starts_with("s\":") && text::is_digit(rest[3])) {
      return false; // Most hits are counts of tokens.
    }
    return may_assign_list(text.substr(hit.end + 1)) || text::equal_caseless(hit.in(text), "credential") ||
           text::ends_caseless(hit.in(text), "code");
  }
  if (!text::is_one_of(rest.front(), "wpcot")) {
    return false;
  }
  return rest.starts_with("wor") || rest.starts_with("wd") || rest.starts_with("phrase") || rest.starts_with("code") ||
         rest.starts_with("orization") || rest.starts_with("tok");
}

Found find_assignment(const Site& site) {
  const Span name = name_around_hit(site);
  const bool ends_scope = name.end == site.text.size();
  const char next = site.at(name.end);
  if (text::is_one_of(next, "\\%&[}+!") || (text::is_one_of(next, "./") && text::is_word(site.at(name.end + 1)))) {
    // Where the name goes on, only `key[64] =`, `key!=` and `key.equals(` lead to a value.
    const bool may_link = text::is_one_of(next, "[!") || stands_at(site, name.end + 2, "quals(");
    return may_link ? separate_secret(site, name, promise_at(site, name)) : Found{};
  }
  const Promise promise = promise_at(site, name);
  Found found = values_in_list(site, name, promise);
  if (!found.span.empty() || promise == Promise::nothing || (next == ':' && is_in_resource_name(site, name))) {
    return found;
  }
  found = ends_scope && site.view.is_json() ? in_later_scope(site, name, promise) : kubernetes_secret_data(site, name);
  if (found.span.empty() && text::is_one_of(next, "\"'` \t\n=:>({<")) {
    found = assigned_values(site, name, promise);
  }
  found = found.span.empty() ? labelled_values(site, name, promise) : found;
  return found.span.empty() ? separate_secret(site, name, promise) : found;
}

} // namespace annals::redact
