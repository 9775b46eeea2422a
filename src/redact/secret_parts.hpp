#pragma once

#include <string>
#include <vector>

namespace annals::redact {

/// What may be repeated of a masked `value` of this `kind`, other than the value as it is: one of several cookies, a
/// line of a key, what its base64 holds.
std::vector<std::string> parts_of_secret(std::string_view kind, std::string_view value);

} // namespace annals::redact
