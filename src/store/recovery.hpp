// What a writer does about an earlier one that was interrupted. The caller must hold the store's lock.
#pragma once

#include "store/store.hpp"

namespace annals::store {

/// This file exists while the store may have names that are visible but not durable.
fs::path unsynced_flag(const Store& store);

/// Removes the temporary copies of records from a records `folder`, and from its sessions' folders.
void remove_temporary_files(const fs::path& folder);

/// Syncs the names that are visible but not durable, because the new writer will treat those records as stored.
void recover(const Store& store);

} // namespace annals::store
