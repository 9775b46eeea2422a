// What a command line prints, as far as a glance at it tells.
#pragma once

#include <functional>
#include <string_view>

namespace annals::redact {

/// Whether some of `command` would print a secret, were its output not taken by something else.
using Asks = std::function<bool(std::string_view command)>;

struct ShellOutput {
  bool has_secret = false;
  bool has_more = false; ///< Other commands print too.
};

ShellOutput output_of(std::string_view command, const Asks& asks);

} // namespace annals::redact
