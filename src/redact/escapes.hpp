// The escapes that can hide a secret from a pattern. None decodes to more bytes than it takes.
#pragma once

#include "io/text.hpp"

#include <cstdint>

namespace annals::redact {

/// An escape of `origin_size` bytes that stands for `size` bytes; `origin_size` is 0 if there is no escape.
struct Decoded {
  std::size_t origin_size = 0;
  std::size_t size = 0;
};

Decoded decode_rare_backslash(std::string_view text, char* out);

/// `text` starts with a backslash. Writes at most four bytes to `out`.
inline Decoded decode_backslash(std::string_view text, char* out) {
  const char next = text.size() > 1 ? text[1] : '\0';
  if (next == 'n' || next == '"' || next == '\\') {
    *out = next == 'n' ? '\n' : next;
    return {2, 1};
  }
  return decode_rare_backslash(text, out);
}

/// `text` starts with a percent sign.
Decoded decode_percent(std::string_view text, char* out);

/// `text` starts with ESC. A colour or cursor code stands for nothing.
Decoded decode_terminal_code(std::string_view text);

} // namespace annals::redact
