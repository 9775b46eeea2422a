// Secrets that a sentence or a Markdown label states, in any of several languages.
#include "redact/finders/context.hpp"

#include "redact/finders/finders.hpp"
#include "redact/finders/printed_lines.hpp"
#include "redact/finders/value_verdict.hpp"
#include "redact/predicates.hpp"
#include "redact/word_list.hpp"

#include <algorithm>
#include <array>

namespace annals::redact {
namespace {

/// How many words may stand between a label and its value.
constexpr int max_words_between = 8;

/// The words and signs after which the value comes.
bool is_linking_word(std::string_view word) {
  static const WordList words("is s was are to as be now still with = - -> => — – → ist lautet es é est è "
                              "sera será adalah là jest это 是 为 為 は 는 은");
  return words.has(word);
}

/// The words that open a clause about the secret: "the password for the bot", "the password was changed".
bool opens_clause(std::string_view word) {
  static const WordList words(
      "for of on in at has have should will set reset changed updated generated created i we you "
      "für vom von zum de del do da du pour para per di voor van untuk dla от для к");
  return words.has(word);
}

/// A run of ASCII or of other bytes, without the Markdown and the punctuation around it.
struct ProseWord {
  Span span;
  bool follows_colon = false;
};

std::size_t skip_markup(const Site& site, std::size_t at) {
  for (int marks = 0; marks < 4; ++marks) {
    at = skip_any(site, at, " \t*`\"'");
    if (text::is_ascii(site.at(at)) ||
        !std::ranges::any_of(std::array{"「", "“", "”", "’", "‘", "„", "　"},
                             [&](const char* mark) { return stands_at(site, at, mark); })) {
      break;
    }
    at += 3;
  }
  return at;
}

ProseWord prose_word_at(const Site& site, std::size_t at) {
  ProseWord word;
  at = skip_markup(site, at);
  if (const bool wide = stands_at(site, at, "："); wide || (site.at(at) == ':' && site.at(at + 1) != ':')) {
    word.follows_colon = true;
    at = skip_markup(site, at + (wide ? 3 : 1));
  }
  const bool is_ascii = text::is_ascii(site.at(at));
  const char quote = is_quote_mark(site.at(at - 1)) ? site.at(at - 1) : '\0';
  std::size_t end = at;
  for (; end < std::min(site.text.size(), at + max_judged_bytes + 1); ++end) {
    const char c = site.text[end];
    // Accented Latin letters take two bytes, and stay in their word.
    const bool changes_script =
        is_ascii ? static_cast<unsigned char>(c) >= 0xE0
                 : text::is_alnum(c) && end - at >= 3 && static_cast<unsigned char>(site.text[at]) >= 0xE0;
    if (text::is_space(c) || c == '\\' || (quote != '\0' ? c == quote : is_quote_mark(c)) || changes_script ||
        (!is_ascii && end > at && (stands_at(site, end, "：") || stands_at(site, end, "「")))) {
      break;
    }
  }
  if (quote == '\0' || site.at(end) != quote) {
    while (end > at + 1 && (text::is_one_of(site.at(end - 1), ".,;:)") || stands_at(site, end - 2, "**"))) {
      end -= site.at(end - 1) == '*' ? 2U : 1U;
    }
  }
  word.span = {at, end};
  return word;
}

/// The one word on the line after `line_end`, or in a code block there.
Span word_on_own_line(const Site& site, std::size_t line_end) {
  for (int lines = 0; lines < 3 && site.at(line_end) == '\n'; ++lines) {
    const std::size_t start = skip_line_prefix(site, line_end + 1);
    const ProseWord word = prose_word_at(site, start);
    line_end = skip_any(site, word.span.end, " `*");
    if (!word.span.empty() && !stands_at(site, start, "```")) {
      return line_end >= site.text.size() || site.at(line_end) == '\n' ? word.span : Span{};
    }
  }
  return {};
}

/// The word before a label, as in "use x as the password".
Span word_before_label(const Site& site, Span label) {
  for (const std::string_view link : {" as the ", " as your ", " as ", " is the ", " is my ", " for the "}) {
    if (site.before(label.begin, link.size()) == link) {
      const std::string_view before = site.before(label.begin - link.size(), max_name_bytes);
      const std::size_t size = before.size() - (before.find_last_of(" \t\n") + 1);
      return prose_word_at(site, label.begin - link.size() - size).span;
    }
  }
  return {};
}

/// An authenticator's key as sites show it: base32 in groups of four.
Span grouped_key_at(const Site& site, Span first) {
  static const Pattern groups(R"((?:[A-Z2-7]{4}(?: [A-Z2-7]{4}){3,12}|[a-z2-7]{4}(?: [a-z2-7]{4}){3,12})\b)", 0);
  const auto match = first.size() == 4 && site.at(first.end) == ' ' && site.at(first.end + 5) == ' '
                         ? groups.find(site.text, first.begin, Pattern::Anchor::start)
                         : std::nullopt;
  const Span key = match ? match->whole : Span{};
  const std::string_view text = key.in(site.text);
  return has_digit(text) && std::ranges::any_of(text, text::is_alpha) && !is_made_of_words(text) ? key : Span{};
}

/// Calls `value_in` with each word after `label` that follows a colon or a linking word, and returns the first value
/// found.
template <typename Reader>
Span first_linked(const Site& site, Span label, const Reader& value_in) {
  bool linked = !text::is_ascii(site.at(label.end - 1));
  bool in_clause = false;
  std::size_t at = label.end + (site.at(label.end) == ')' ? 1 : 0);
  for (int count = 0; count < max_words_between; ++count) {
    const ProseWord word = prose_word_at(site, at);
    if (word.span.empty()) {
      return word.follows_colon || linked ? value_in(word_on_own_line(site, word.span.end)) : Span{};
    }
    if (const Span value = linked || word.follows_colon ? value_in(word.span) : Span{}; !value.empty()) {
      return value;
    }
    const std::string_view text = word.span.in(site.text);
    linked = is_linking_word(text) ||
             (!text::is_ascii(text.back()) && (text.ends_with("为") || text.ends_with("是") || text.ends_with("成")));
    in_clause = in_clause || opens_clause(text) || text.front() == '(';
    linked = linked || (count == 0 && text.size() == 1 && text::is_digit(text.front())); // "key 2: x", "secret 0 x"
    if (word.follows_colon || (!linked && !in_clause)) {
      break;
    }
    at = word.span.end + (site.at(word.span.end) == ')' ? 1 : 0);
  }
  return {};
}

} // namespace

Span stated_value(const Site& site, Span name, Promise promise) {
  const auto stands_out = [&](Span word) {
    const std::string_view text = word.in(site.text);
    return stands_out_as_secret(text, promise) && !is_look_alike(text, name.in(site.text), Form::nearby, promise);
  };
  const Span after =
      first_linked(site, name, [&](Span word) { return stands_out(word) ? word : grouped_key_at(site, word); });
  if (!after.empty() || promise != Promise::password) {
    return after;
  }
  // In "x is the password hash", the label is about something else.
  const bool ends_phrase = site.at(name.end) != ' ' ||
                           text::is_listed(prose_word_at(site, name.end).span.in(site.text), "for and to when if");
  const Span before = ends_phrase ? word_before_label(site, name) : Span{};
  return stands_out(before) ? before : Span{};
}

Span password_of_pair(const Site& site, Span label) {
  const auto is_login_part = [](char c) { return text::is_word_or_dash(c) || text::is_one_of(c, ".@"); };
  const auto password_after = [&](Span word) {
    const std::size_t end = end_of_run(site.text.substr(0, word.end), word.begin, is_login_part);
    const std::size_t sign = skip_any(site, end, " `*");
    const bool is_spaced = sign > end;
    if (end == word.begin || (site.at(sign) != '/' && (is_spaced || site.at(sign) != ':'))) {
      return Span{};
    }
    const Span password = prose_word_at(site, sign + 1).span;
    const std::string_view text = password.in(site.text);
    // Without spaces the pair may be a path or an image's tag, so a word with a number is not enough.
    const bool is_sure = is_spaced || (is_generated_password(text) && text.find_first_of("/.") == npos) ||
                         text.find_first_of("!#$%&*") != npos;
    return is_sure && stands_out_as_secret(text, Promise::password) ? password : Span{};
  };
  const bool is_assigned = site.at(label.end) == '=';
  const Span adjacent =
      is_assigned || site.at(label.end) == ' ' ? password_after(prose_word_at(site, label.end + 1).span) : Span{};
  return adjacent.empty() ? first_linked(site, label, password_after) : adjacent;
}

Found find_login_pair(const Site& site) {
  return {password_of_pair(site, site.hit)};
}

} // namespace annals::redact
