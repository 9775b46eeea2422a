// Keeping a file out of commits on this machine only, through git's info/exclude.
#pragma once

#include "repo/checkout.hpp"

namespace annals::repo {

fs::path exclude_file(const Checkout& checkout);

/// Lists `relative` there, or takes out the entry that this function made. Every other line stays. Throws Error.
void set_excluded(const Checkout& checkout, const fs::path& relative, bool excluded);

} // namespace annals::repo
