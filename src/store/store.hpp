#pragma once

#include "store/record.hpp"

namespace annals::store {

struct StoredRecord {
  fs::path path;
  RecordInfo info;
  /// Alive while the record has no name yet, or an older state still has it.
  std::weak_ptr<const io::File> unpublished;
  /// Keeps a record alive that will never be published.
  std::shared_ptr<const io::File> discarded;

  [[nodiscard]] Record open() const {
    const auto file = unpublished.lock();
    return file ? Record(file) : Record::open(path);
  }
};

struct Contents {
  std::vector<StoredRecord> records; ///< Sorted by path.
  std::vector<std::string> damage;   ///< A message for each record file that could not be read.
};

/// One repository's records. Reading takes no lock and creates nothing, and a store that does not exist is empty.
class Store {
public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}
  static Store holding(const fs::path& record) { return Store(record.parent_path().parent_path().parent_path()); }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] fs::path records_folder() const { return folder_ / "records"; }
  /// Made of hashes only, so that no name comes from a transcript.
  [[nodiscard]] fs::path path_of(const RecordInfo& info) const;

  [[nodiscard]] Contents all() const;
  /// Takes a time set by the session, not by the store.
  [[nodiscard]] Contents session(std::string_view session_id) const;
  [[nodiscard]] bool has_forgotten(std::string_view session_id) const;

  /// Notes the metadata of `paths` in the catalog, or of every record if the catalog is missing. For the writer.
  void update_catalog(std::vector<fs::path> paths) const;

private:
  [[nodiscard]] std::vector<fs::path> record_paths() const;

  fs::path folder_;
};

} // namespace annals::store
