// Whether a login, host name or one-word git name can be masked wherever it stands. There is no dictionary to ask, so
// a name counts as a word unless its spelling rules that out.
#pragma once

#include <cstdint>
#include <string_view>

namespace annals::redact {

enum class NameClass : std::uint8_t {
  generic,     ///< It identifies nobody, and is never masked: `ubuntu`, `build-server`.
  ambiguous,   ///< It may be a word or an id, and is masked only where its place shows what it is: `mark`, `falcon`.
  distinctive, ///< `jkowalski`, `kim.lee`, `kim1987`.
};

NameClass class_of_name(std::string_view name);

} // namespace annals::redact
