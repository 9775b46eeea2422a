// The escapes that can hide a secret from a pattern. No escape decodes to more bytes than it occupies.
#pragma once

#include <array>
#include <string_view>

namespace annals::redact {

/// An escape of `origin_size` bytes that stands for `size` bytes; `origin_size` is 0 if there is no escape.
struct Decoded {
  std::size_t origin_size = 0;
  std::size_t size = 0;
};

Decoded decode_rare_backslash(std::string_view text, char* out);

/// `text` starts with a backslash. Writes at most four bytes to `out`.
inline Decoded decode_backslash(std::string_view text, char* out) {
  static constexpr std::array<char, 256> meanings = [] {
    std::array<char, 256> table{};
    for (const char* pair : {"n\n", "t\t", "b\b", "f\f", "\"\"", "\\\\", "//", "''"}) {
      table.at(static_cast<unsigned char>(pair[0])) = pair[1];
    }
    return table;
  }();
  *out = meanings[text.size() > 1 ? static_cast<unsigned char>(text[1]) : 0];
  return *out != '\0' ? Decoded{2, 1} : decode_rare_backslash(text, out);
}

/// `text` starts with a percent sign.
Decoded decode_percent(std::string_view text, char* out);

/// `text` starts with ESC. A colour or cursor code stands for nothing.
Decoded decode_terminal_code(std::string_view text);

} // namespace annals::redact
