#include "store/recovery.hpp"

#include "os/log.hpp"

#include <annals/error.hpp>

namespace annals::store {
namespace {

/// An interrupted append may have left bytes after a record's mark, or a mark that is visible but not durable.
void recover_growing_records(const fs::path& folder) {
  for (const std::string& name : os::names_in(folder)) {
    std::shared_ptr<const os::File> growing;
    try {
      if (auto file = std::make_shared<const os::File>(os::File::open(folder / name)); Extent::of(*file).is_growing) {
        growing = std::move(file);
        Record(growing).cut_leftover();
      }
    } catch (const Error& error) { // Readers report a damaged record, and pass over a leftover.
      os::log_failure("recovering a growing record", error);
    }
    if (growing) {
      growing->sync();
    }
  }
}

} // namespace

fs::path unsynced_flag(const Store& store) {
  return store.records_folder() / "unsynced";
}

void remove_temporary_files(const fs::path& folder) {
  for (const std::string& name : os::names_in(folder)) {
    if (name.starts_with(os::passing_name)) {
      os::remove_file(folder / name);
    } else if (is_session_key(name)) {
      remove_temporary_files(folder / name);
    }
  }
}

void recover(const Store& store) {
  const fs::path flag = unsynced_flag(store);
  if (!fs::exists(flag) && !fs::is_empty(store.records_folder())) {
    return;
  }
  remove_temporary_files(store.records_folder());
  for (const std::string& key : session_keys_in(store.records_folder())) {
    recover_growing_records(store.records_folder() / key);
    os::sync_directory(store.records_folder() / key);
  }
  if (fs::exists(store.forgotten_folder())) {
    os::sync_directory(store.forgotten_folder());
  }
  os::sync_directories_up(store.records_folder());
  os::remove_file(flag);
}

} // namespace annals::store
