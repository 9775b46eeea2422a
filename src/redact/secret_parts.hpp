#pragma once

#include <string>
#include <vector>

namespace annals::redact {

/// What may be repeated of a masked `value` of this `kind`, other than the value as it is: one of several cookies, a
/// line of a key, what its base64 holds.
std::vector<std::string> parts_of_secret(std::string_view kind, std::string_view value);

/// `token` without its prefix, of which the first `keyword_size` bytes are known.
std::string_view body_of_token(std::string_view token, std::size_t keyword_size);

} // namespace annals::redact
