#pragma once

#include "repo/config.hpp"

namespace annals::repo {

/// Reads into `config` the variables of its `secret_files`, and of the other .env files, at the top of each of `trees`.
/// The first tree is the checkout itself, and the last its main worktree.
void read_secret_files(const std::vector<fs::path>& trees, RuleConfig& config);

} // namespace annals::repo
