// Whether a string is random enough to be masked on no other evidence than itself.
#pragma once

#include <string_view>

namespace annals::redact {

/// By how many bits `text` is likelier to have been drawn at random from its alphabet than to be words, an identifier
/// or a made-up example. Random letters and digits gain about two bits each, and the letters of words lose one.
double bits_for_random(std::string_view text);

/// With so many, letters and digits are random even where they happen to spell words.
inline constexpr double sure_bits = 10;

/// Whether those bits are enough. Each separator raises the bar, since abbreviations stand between them.
bool looks_generated(std::string_view text);

/// Whether a credential can be nothing else wherever it stands: it is generated, or it has small and capital letters, a
/// digit and a sign, which no identifier has.
bool is_unmistakable(std::string_view value);

} // namespace annals::redact
