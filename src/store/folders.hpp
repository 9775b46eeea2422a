// Reads sessions' folders. Every record's file is looked at, and its catalog row is used only if it was made from that.
// Functions throw Error("newer-format").
#pragma once

#include "store/store.hpp"

namespace annals::store {

struct SessionFolder {
  std::string key;
  Contents contents;
  std::uint64_t digest = 0;             ///< Of its records' names and stamps.
  std::vector<std::size_t> without_row; ///< Indices into the records.
};

using SessionFolders = std::vector<SessionFolder>;

/// The folders' contents, one after the other.
Contents contents_of(SessionFolders folders);

/// Folders are read in batches of about this many records, so that a pass needs little memory.
inline constexpr std::size_t records_per_batch = 2048;

/// Passes the folders with these keys to `visit`, in batches and in order. One that does not exist is empty.
void visit_folders(const Store& store, const std::vector<std::string>& keys, unsigned workers,
                   const std::function<void(SessionFolders&)>& visit);
SessionFolders read_folders(const Store& store, const std::vector<std::string>& keys, unsigned workers = 0);

/// The folder's `digest`, for which no record and no row is read.
std::uint64_t digest_of_folder(const Store& store, const std::string& key);

/// The id and the file's stamp of each record in the folder, for which none is opened. Empty if it cannot be listed.
std::vector<std::pair<std::string, os::FileStamp>> record_stamps(const Store& store, const std::string& key);

/// A stamp as one number.
std::uint64_t digest_of(const os::FileStamp& stamp);

} // namespace annals::store
