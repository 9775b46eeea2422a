// Tokens that a pattern does not see whole, since they were cut short or wrapped.
#pragma once

#include "redact/rule.hpp"

#include <functional>

namespace annals::redact {

/// How much of a token that `rule` knows begins at the prefix `hit`, if it runs into a truncation mark or the end of
/// its string or line. Empty if too little of it is there to tell it from an example.
Span cut_token(const Rule& rule, std::string_view text, Span hit);

/// What follows an ellipsis at `cut` without a space, if that is random too.
Span tail_after_cut(std::string_view text, std::size_t cut);

/// A value that is known in advance is looked for by so many of its first bytes, so that a cut one is found too.
inline constexpr std::size_t known_head_bytes = 8;

/// As `cut_token`, for the value in Rule::literal.
Span cut_literal(const Rule& rule, std::string_view text, Span hit);
/// The pieces of that value, if it begins at `hit` and goes on in further lines.
std::vector<Span> wrapped_literal(const Rule& rule, std::string_view text, Span hit);

/// The pieces of a secret that begins with `head` and goes on in further lines, `head` first; none if it does not go
/// on. `is_found` says that `rule` takes `head` for a secret as it is. A line that `opens_token` continues no other.
std::vector<Span> wrapped_token(const Rule& rule, std::string_view text, Span head, bool is_found,
                                const std::function<bool(std::size_t offset)>& opens_token);

} // namespace annals::redact
