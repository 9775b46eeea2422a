#pragma once

#include "repo/config.hpp"

namespace annals::repo {

/// Adds the rules of a gitleaks TOML file, and of the files it extends, to `config`.
void load_gitleaks(const fs::path& root, const Setting& file, RuleConfig& config);

} // namespace annals::repo
