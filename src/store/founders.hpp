// A store may have no entry in the list of checkouts: it was restored from a backup, or only its folder was copied. Its
// records still say where their sessions began.
#pragma once

#include "repo/repository.hpp"

#include <functional>

namespace annals::store {

/// Visits the live checkouts of the store's root commit that a sample of its sessions began in, each once, until
/// `visit` returns false. Passes over whatever cannot be read.
void visit_founders(const fs::path& store_folder, const std::function<bool(repo::Repository&)>& visit);

} // namespace annals::store
