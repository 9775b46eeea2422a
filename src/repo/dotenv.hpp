#pragma once

#include "repo/config.hpp"

namespace annals::repo {

/// Reads `NAME=value` lines, with `export`, comments, and quoted values that may span lines.
std::vector<Variable> parse_dotenv(std::string_view text, const std::string& file);

} // namespace annals::repo
