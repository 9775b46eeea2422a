// ASCII character classes, small string functions, and UTF-8.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace annals {
inline constexpr std::size_t npos = std::string_view::npos;
}

namespace annals::text {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}
constexpr bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}
constexpr bool is_alpha(char c) {
  return is_upper(c) || is_lower(c);
}
constexpr bool is_alnum(char c) {
  return is_alpha(c) || is_digit(c);
}
constexpr bool is_word(char c) {
  return is_alnum(c) || c == '_';
}
constexpr bool is_word_or_dash(char c) {
  return is_word(c) || c == '-';
}
constexpr bool is_blank(char c) {
  return c == ' ' || c == '\t';
}
constexpr bool is_space(char c) {
  return is_blank(c) || c == '\n' || c == '\r';
}
constexpr bool is_ascii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}
constexpr bool continues_character(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U;
}
constexpr char to_lower(char c) {
  return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr bool is_hex(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
}
constexpr bool is_one_of(char c, std::string_view set) {
  return std::ranges::find(set, c) != set.end(); // Sets are short, and this unrolls where memchr is a call.
}

constexpr bool equal_caseless(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

constexpr bool starts_caseless(std::string_view text, std::string_view prefix) {
  return equal_caseless(text.substr(0, prefix.size()), prefix);
}

constexpr bool ends_caseless(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && equal_caseless(text.substr(text.size() - suffix.size()), suffix);
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether `word`, in any letter case, is one of the space-separated `words`.
bool is_listed(std::string_view word, std::string_view words);

std::string lowered(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string_view without_bom(std::string_view text);
/// Whether `line` has nothing but a BOM and white space.
bool is_blank_line(std::string_view line);

/// `message` prefixed with `path`, unless it already begins with `path`.
std::string about(const std::string& path, const std::string& message);

/// What follows the first `mark` in `text`; empty if there is none.
std::string_view after(std::string_view text, std::string_view mark);
/// What precedes the first `mark` in `text`; all of it if there is none.
std::string_view before(std::string_view text, std::string_view mark);
/// The parts of `text` between separators. A separator at the very end adds no empty part.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The number that all of `text` spells in decimal.
std::optional<std::uint64_t> whole_number(std::string_view text);

/// The value of exactly `digits` hex digits at the start of `text`, or -1.
int hex_value(std::string_view text, std::size_t digits);
std::string to_hex(std::string_view bytes);

/// How many bytes at the start of `text` lie between the space and the tilde.
std::size_t printable_ascii_length(std::string_view text);
/// The same, up to the first quote or backslash: what a JSON string can hold as it is.
std::size_t unescaped_length(std::string_view text);
/// How many ASCII letters and digits `text` begins with.
std::size_t alnum_length(std::string_view text);

/// The length of the valid UTF-8 character that opens `text`, or 0.
std::size_t utf8_length(std::string_view text);

/// Overwrites each byte that is not valid UTF-8 with `substitute`, so that offsets keep their meaning. Returns
/// whether there was one.
bool mend_utf8(char* text, std::size_t size, char substitute);

/// At most `characters` characters of `text`.
std::string_view utf8_prefix(std::string_view text, std::size_t characters);

/// How many bytes `foreign_format` needs.
inline constexpr std::size_t signature_bytes = 16;

/// Names an encoding or container that hides text from a scanner ("UTF-16 text", "gzip data"), or is empty.
std::string_view foreign_format(std::string_view first_bytes);

/// Whether every shell takes `word` as it stands.
bool is_plain_word(std::string_view word);

/// Removes and returns the first line of `text`, with its newline if it has one.
inline std::string_view take_line(std::string_view& text) {
  const std::size_t newline = text.find('\n');
  const std::string_view line = text.substr(0, newline == std::string_view::npos ? newline : newline + 1);
  text.remove_prefix(line.size());
  return line;
}

std::size_t count_newlines(std::string_view text);

} // namespace annals::text
