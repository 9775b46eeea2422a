#pragma once

#include "store/catalog.hpp"
#include "store/draft_file.hpp"
#include "store/record.hpp"

#include <annals/history.hpp>

namespace annals::store {

struct StoredRecord {
  fs::path path;
  RecordInfo info;
  os::FileStamp stamp;       ///< The file's stamp when the record was listed.
  std::uint64_t content = 0; ///< See `content_of`.
  /// The new file, until the writer has named it. Meanwhile `path` is missing or holds an older state.
  std::weak_ptr<DraftFile> unpublished;
  /// In a dry run, keeps the file of a record that will never be published.
  std::shared_ptr<DraftFile> discarded;

  [[nodiscard]] RecordState state() const { return {path, stamp, content}; }
  [[nodiscard]] Record open() const {
    const auto file = unpublished.lock();
    return file ? Record(file->on_disk()) : Record::open(path);
  }
};

RecordSummary summary_of(StoredRecord record);

struct Contents {
  std::vector<StoredRecord> records;      ///< Sorted by path.
  std::map<fs::path, std::string> damage; ///< A message for each record file that could not be read.
  bool catalog_in_step = true;

  [[nodiscard]] std::vector<std::string> damage_messages() const;
  void add(Contents other);
};

/// The name of a session's folder, and of its `forgotten_marker`.
std::string session_key(std::string_view session_id);
bool is_session_key(std::string_view name);
/// The sessions' folders in a store's records folder, sorted.
std::vector<std::string> session_keys_in(const fs::path& records_folder);
bool has_record_suffix(std::string_view name);
/// True if `path` has the folders and the suffix of a record in a store. Links are not resolved.
bool is_record_path(const fs::path& path);
/// The record id in a record's file name.
std::string id_in_name(const fs::path& record);

/// The file that says that a store has forgotten the session.
fs::path forgotten_marker(const fs::path& store_folder, std::string_view session_id);
/// The file in a store's folder that names its repository.
fs::path name_file(const fs::path& store_folder);
/// The contents of `name_file`; empty if the file cannot be read.
std::string repository_name(const fs::path& store_folder);

/// One repository's records. Reading takes no lock and creates nothing, and a store that does not exist is empty.
class Store {
public:
  /// Throws Error("newer-format").
  explicit Store(fs::path folder);
  static Store holding(const fs::path& record) { return Store(record.parent_path().parent_path().parent_path()); }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] const fs::path& records_folder() const { return records_folder_; }
  [[nodiscard]] fs::path forgotten_folder() const { return folder_ / "forgotten"; }
  /// The path is made of hashes only, so that no file name comes from a transcript.
  [[nodiscard]] fs::path path_of(const RecordInfo& info) const;
  [[nodiscard]] Catalog catalog() const { return Catalog(folder_); }

  [[nodiscard]] Contents all(unsigned workers = 0) const;
  /// As `all`, and repairs the catalog if it is out of date and no writer holds the lock.
  [[nodiscard]] Contents all_and_mend(unsigned workers = 0) const;
  /// At least the records whose record, session or agent id begins with `prefix`, by the SessionIndex.
  [[nodiscard]] Contents with_prefix(std::string_view prefix) const;
  /// Costs O(records in the session), whatever the store's size.
  [[nodiscard]] Contents session(std::string_view session_id) const { return with_key(session_key(session_id)); }
  [[nodiscard]] Contents with_key(const std::string& key) const;
  [[nodiscard]] bool has_forgotten(std::string_view session_id) const;

  /// Lets a reader write to the catalog, under the store's lock. Does nothing if a writer holds the lock.
  void unless_busy(const std::function<void()>& write_catalog) const;

  /// Writes the metadata rows that the catalog lacks, and deletes all rows of records that are gone. The caller must
  /// hold the store's lock.
  void mend_catalog() const;

private:
  fs::path folder_;
  fs::path records_folder_;
};

} // namespace annals::store
