#pragma once

#include "redact/rule.hpp"

#include <set>

namespace annals::redact {

/// The TOML files of src/redact/rules/, embedded by the build.
std::vector<std::string_view> built_in_rule_files();

std::vector<Rule> built_in_rules();
/// The kinds of mask that the built-in rules can make.
std::set<std::string> built_in_kinds();

} // namespace annals::redact
