// Where a secret is cut short, or goes on in the next line.
#pragma once

#include "redact/view.hpp"

namespace annals::redact {

/// Whether `rest` opens with what a program puts where it has cut text: an ellipsis, stars, "[truncated]".
bool opens_with_truncation_mark(std::string_view rest);

/// The characters that vendors make tokens of, from `begin` on: at most `limit`, and up to an ellipsis.
Span token_run(std::string_view text, std::size_t begin, std::size_t limit);

/// The pieces of a wrapped value, put together again.
std::string joined(std::span<const Span> pieces, std::string_view text);

struct LineBreak {
  std::size_t resumes_at = 0; ///< 0 if there is no break.
  std::size_t line_width = 0; ///< Of the line before it.
  bool is_spelt_out = false;  ///< A backslash, or quotes around it, say that the text goes on.
};

/// The break that begins at `at`: a line's end with the next one's number, border and indentation, or the joint of two
/// string literals. It takes bounded time.
LineBreak line_break_at(std::string_view text, std::size_t at);

} // namespace annals::redact
