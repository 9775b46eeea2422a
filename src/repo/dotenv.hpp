#pragma once

#include "repo/config.hpp"

namespace annals::repo {

enum class BadLines : std::uint8_t { reject, pass_over };

/// Reads `NAME=value` lines, with `export`, comments, and quoted values that may span lines.
std::vector<Variable> parse_dotenv(std::string_view text, const std::string& file,
                                   BadLines bad_lines = BadLines::reject);

/// Whether `name` is .env or .env.*, and not that of an example or a template.
bool is_live_dotenv_name(std::string_view name);

} // namespace annals::repo
