#include "redact/values.hpp"

#include "io/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace annals::redact {
namespace {

/// Splits at punctuation and, with `at_humps`, where camelCase starts a word.
std::vector<std::string_view> words_of(std::string_view text, bool at_humps) {
  std::vector<std::string_view> words;
  std::size_t begin = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const bool gap = i == text.size() || !io::is_alnum(text[i]);
    if (gap || (at_humps && i > begin && io::is_upper(text[i]) && !io::is_upper(text[i - 1]))) {
      if (i > begin) {
        words.push_back(text.substr(begin, i - begin));
      }
      begin = gap ? i + 1 : i;
    }
  }
  return words;
}

bool is_template(std::string_view value) {
  if (is_scrambled(value) && !io::contains(value, "[REDACTED:") &&
      !(io::is_one_of(value.front(), "$%{<") && io::is_one_of(value.back(), "})>%")) &&
      !std::ranges::all_of(value.substr(1), io::is_word)) {
    return false; // A generated password may hold any punctuation.
  }
  const auto encloses = [value](char open, char close) {
    return value.front() == open && io::contains(value.substr(1), {&close, 1});
  };
  const bool variable = value.front() == '$' && value.size() > 1 && !io::is_digit(value[1]) &&
                        std::ranges::all_of(value.substr(1), io::is_word) &&
                        (std::ranges::none_of(value, io::is_lower) || std::ranges::none_of(value, io::is_digit));
  const bool format = value.front() == '%' && (value.size() <= 3 || value.back() == '%' || value[1] == '(');
  return variable || format || value.front() == '<' || encloses('{', '}') || encloses('[', ']') || encloses('(', ')') ||
         std::ranges::any_of(std::array{"${", "$(", "{{", "#{", "\\(", "$env:", "[REDACTED:"},
                             [value](const char* mark) { return io::contains(value, mark); });
}

} // namespace

double entropy(std::string_view value) {
  std::array<std::size_t, 256> counts{};
  for (const char c : value) {
    ++counts[static_cast<unsigned char>(c)];
  }
  double bits = 0;
  for (const std::size_t count : counts) {
    if (count > 0) {
      const double share = static_cast<double>(count) / static_cast<double>(value.size());
      bits -= share * std::log2(share);
    }
  }
  return bits;
}

bool looks_random(std::string_view value) {
  const std::size_t size = value.size();
  if (size < 12 || entropy(value) < 2.5) {
    return false;
  }
  std::size_t digit_edges = 0;
  std::size_t case_edges = 0;
  for (std::size_t i = 1; i < size; ++i) {
    const bool adjacent = io::is_alnum(value[i - 1]) && io::is_alnum(value[i]);
    digit_edges += adjacent && io::is_digit(value[i - 1]) != io::is_digit(value[i]) ? 1U : 0U;
    case_edges += io::is_lower(value[i - 1]) && io::is_upper(value[i]) ? 1U : 0U;
  }
  const auto count = [value](auto test) { return static_cast<std::size_t>(std::ranges::count_if(value, test)); };
  const std::size_t letters = count(io::is_alpha);
  const std::size_t capitals = count(io::is_upper);
  const std::size_t vowels = count([](char c) { return io::is_one_of(io::to_lower(c), "aeiou"); });
  // In camelCase at most about a quarter of the letters are capitals, and in words about two in five are vowels.
  const bool mixed_case = size >= 16 && case_edges >= 2 && capitals * 10 >= letters * 3;
  const bool unspeakable = size >= 20 && count(io::is_alnum) == size && vowels * 4 < letters + 1;
  return digit_edges >= 3 || mixed_case || unspeakable;
}

bool is_scrambled(std::string_view value) {
  const bool is_regex = std::ranges::count(value, '\\') >= 2;
  if (value.size() < 10 || is_regex || std::ranges::none_of(value, io::is_lower) ||
      std::ranges::none_of(value, io::is_upper)) {
    return false;
  }
  const auto is_vowel = [](char c) { return io::is_one_of(io::to_lower(c), "aeiouy"); };
  std::size_t in_words = 0;
  std::size_t pieces = 0;
  for (std::size_t at = 0; at < value.size(); ++pieces) {
    // A piece is a run of capitals, of digits, or of small letters after at most one capital; or any other byte.
    std::size_t end = at + 1;
    const auto take = [&](auto test) {
      while (end < value.size() && test(value[end])) {
        ++end;
      }
    };
    if (io::is_digit(value[at])) {
      take(io::is_digit);
    } else if (io::is_upper(value[at]) && end < value.size() && io::is_upper(value[end])) {
      take(io::is_upper);
      end -= end < value.size() && io::is_lower(value[end]) ? 1U : 0U;
    } else if (io::is_alpha(value[at])) {
      take(io::is_lower);
    }
    const std::string_view piece = value.substr(at, end - at);
    in_words +=
        piece.size() >= 3 && static_cast<std::size_t>(std::ranges::count_if(piece, is_vowel)) * 5 >= piece.size()
            ? piece.size()
            : 0;
    at = end;
  }
  return in_words * 2 < value.size() && pieces * 3 > value.size();
}

bool is_placeholder(std::string_view value) {
  constexpr std::string_view stand_ins =
      "password passwd pass pwd passphrase secret token key apikey credentials string str text none null nil undefined "
      "true false required optional empty value hidden masked test include omit inherit write read bearer basic";
  constexpr std::string_view giveaways =
      "your example placeholder changeme redacted dummy fake mock sample todo here xxx xxxx";
  if (value.empty() || is_template(value) || io::is_listed(value, stand_ins) ||
      (io::starts_caseless(value, "your") && !is_scrambled(value)) ||
      value.find_first_not_of(value.front()) == std::string_view::npos ||
      std::ranges::any_of(std::array{"...", "…", "***", "•••", "xxxxx", "XXXXX", "EXAMPLE"},
                          [value](const char* mark) { return io::contains(value, mark); })) {
    return true;
  }
  const std::vector<std::string_view> words = words_of(value, false);
  const bool only_words =
      std::ranges::all_of(value, [](char c) { return io::is_alpha(c) || io::is_one_of(c, "_-. "); });
  const bool names_a_secret = only_words && words.size() >= 2 &&
                              io::is_listed(words.back(), "password pass secret token key me") &&
                              (words.size() == 2 || std::ranges::none_of(value, io::is_lower));
  return words.empty() || names_a_secret ||
         (!looks_random(value) &&
          std::ranges::any_of(words, [&](std::string_view word) { return io::is_listed(word, giveaways); }));
}

bool has_a_body(std::string_view token) {
  constexpr std::size_t tail = 16;
  token = token.substr(token.size() - std::min(token.size(), tail));
  return !io::is_one_of(token.back(), "xX0*") || token.find_first_not_of(token.back()) != std::string_view::npos;
}

Promise promise_of(std::string_view name) {
  std::vector<std::string_view> words = words_of(name, true);
  constexpr std::string_view suffixes = "prod production dev staging live old new base value b64 base64 hex";
  while (words.size() > 1 &&
         (io::is_listed(words.back(), suffixes) || std::ranges::all_of(words.back(), io::is_digit))) {
    words.pop_back();
  }
  if (words.empty()) {
    return Promise::nothing;
  }
  std::string_view last = words.back();
  last = last.substr(0, last.find_last_not_of("0123456789") + 1);
  const std::string_view qualifier = words.size() > 1 ? words[words.size() - 2] : "";
  const auto ends = [last](std::string_view word) { return io::ends_caseless(last, word); };
  const bool shouted = std::ranges::none_of(name, io::is_lower);

  if (io::is_listed(qualifier, "is has use show hide forgot require requires public publishable")) {
    return Promise::nothing;
  }
  // Compilers and renderers have passes too.
  constexpr std::string_view accounts = "db smtp imap mail email user admin root auth login become sudo ssh ftp ldap "
                                        "wifi vault redis mysql mongo postgres pg rabbitmq keystore";
  if (ends("password") || ends("passwd") || ends("passphrase") || ends("secret") ||
      io::is_listed(last, "pwd requirepass masterauth storepass keypass") ||
      (io::is_listed(last, "pass") && (shouted ? !qualifier.empty() : io::is_listed(qualifier, accounts)))) {
    return Promise::password;
  }
  if (ends("token")) {
    const bool positional =
        io::is_listed(qualifier, "page next continuation cursor cancel cancellation progress sync idempotency");
    return positional ? Promise::nothing : Promise::key;
  }
  constexpr std::string_view key_qualifiers =
      "api secret private access auth signing encryption master license account client "
      "app application service session subscription deploy admin role consumer shared hmac jwt";
  if (ends("key")) {
    if (io::is_listed(last.size() > 3 ? last.substr(0, last.size() - 3) : qualifier, key_qualifiers) ||
        ends("apikey")) {
      return Promise::key;
    }
    const bool unsecret = io::is_listed(qualifier, "cache primary foreign sort partition idempotency storage gpg pub");
    return shouted && last.size() == 3 && !qualifier.empty() && !unsecret ? Promise::maybe_key : Promise::nothing;
  }
  if (io::is_listed(last, "auth pass credential credentials") ||
      (io::is_listed(last, "data") && io::is_listed(qualifier, "key"))) {
    return Promise::maybe_key;
  }
  if (io::is_listed(last, "authorization")) {
    return Promise::authorization;
  }
  return io::is_listed(last, "cookie") ? Promise::cookie : Promise::nothing;
}

} // namespace annals::redact
