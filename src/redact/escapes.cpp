#include "redact/escapes.hpp"

#include "text/text.hpp"

namespace annals::redact {
namespace {

std::size_t encode_utf8(unsigned code, char* out) {
  if (code < 0x80) {
    *out = static_cast<char>(code);
    return 1;
  }
  const std::size_t size = 2U + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  for (std::size_t i = size - 1; i > 0; --i, code >>= 6U) {
    out[i] = static_cast<char>(0x80U | (code & 0x3FU));
  }
  *out = static_cast<char>((0xF00U >> size) | code);
  return size;
}

Decoded decode_unicode(std::string_view text, char* out) {
  const int unit = text::hex_value(text.substr(2), 4);
  if (unit < 0) {
    return {};
  }
  if (unit < 0xD800 || unit > 0xDFFF) {
    return {6, encode_utf8(static_cast<unsigned>(unit), out)};
  }
  const int low = text.substr(6).starts_with("\\u") ? text::hex_value(text.substr(8), 4) : -1;
  if (unit < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF) {
    return {12, encode_utf8(static_cast<unsigned>(0x10000 + ((unit - 0xD800) * 0x400) + (low - 0xDC00)), out)};
  }
  return {6, encode_utf8(0xFFFD, out)};
}

Decoded decode_byte(std::string_view digits, std::size_t origin_size, char* out) {
  const int value = text::hex_value(digits, 2);
  *out = static_cast<char>(value);
  return value < 0 ? Decoded{} : Decoded{origin_size, 1};
}

} // namespace

[[gnu::flatten]] Decoded decode_rare_backslash(std::string_view text, char* out) {
  if (text.starts_with("\\r\\n")) {
    *out = '\n';
    return {4, 1};
  }
  if (text.starts_with("\\u")) {
    return decode_unicode(text, out);
  }
  if (text.starts_with("\\x")) {
    return decode_byte(text.substr(2), 4, out);
  }
  if (text.starts_with("\\033[")) {
    *out = '\x1B';
    return {4, 1};
  }
  if (text.starts_with("\\r")) {
    *out = '\r';
    return {2, 1};
  }
  return {};
}

Decoded decode_percent(std::string_view text, char* out) {
  return decode_byte(text.substr(1), 3, out);
}

Decoded decode_terminal_code(std::string_view text) {
  constexpr std::size_t longest = 48;
  text = text.substr(0, longest);
  const std::size_t last = text.find_first_not_of("0123456789;:?", 2);
  return text.starts_with("\x1B[") && last != npos && text::is_alpha(text[last]) ? Decoded{last + 1, 0} : Decoded{};
}

} // namespace annals::redact
