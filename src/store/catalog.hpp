// A store's SQLite file: one metadata row for each record, so that readers need not open every record, and the rows
// that src/index/ derives. A row is valid only while it matches its record, and every row can be rebuilt.
#pragma once

#include "os/derived_table.hpp"
#include "store/record.hpp"

#include <memory_resource>
#include <unordered_map>

namespace annals::store {

struct IndexRow {
  std::string table; ///< An SQL identifier that names the row's kind and version.
  std::string text;
};

/// Rows, with the state of the record that they were made from.
struct RecordRows {
  RecordState record;
  std::vector<IndexRow> rows;
};

class Catalog {
public:
  explicit Catalog(const fs::path& store_folder);

  /// The metadata rows, read once, for looking up many records.
  class Snapshot {
  public:
    explicit Snapshot(const Catalog& catalog);
    /// Has only the rows of the records with these file names.
    Snapshot(const Catalog& catalog, const std::vector<std::string>& names);

    /// The record's metadata, if its row is intact and was made from the file with this name and `state.stamp`. Also
    /// sets `state.content`.
    [[nodiscard]] std::optional<RecordInfo> find(const std::string& name, RecordState& state) const;
    [[nodiscard]] std::size_t size() const { return rows_.size(); }

  private:
    void add(std::string_view name, std::string_view row);

    std::pmr::monotonic_buffer_resource memory_;
    std::pmr::unordered_map<std::string_view, std::string_view> rows_{&memory_};
  };

  [[nodiscard]] bool exists() const { return fs::exists(file_); }

  /// Visits the file name in each metadata row, valid or not.
  void visit_names(const std::function<void(std::string_view)>& visit) const;

  /// Calls `visit` with the index and the row of each record that has an intact row for its present content.
  void visit_rows(const std::string& table, const std::vector<RecordState>& records,
                  const os::DerivedTable::Visitor& visit) const;

  // To write, the caller must hold the store's lock.
  static IndexRow metadata_row(const RecordInfo& info);
  /// Skips a record that has changed since its row was made, because the row may hold text that is masked by now.
  void put(std::vector<RecordRows> records) const;
  /// As `put`, for a caller that knows that no record has changed.
  void put_unchanged(const std::vector<RecordRows>& records) const;
  /// Deletes all rows of the records with these file names.
  void drop(const std::set<std::string>& names) const { os::DerivedTable::erase(file_, names); }

  /// Holds the indexes that are no tables of rows, each in files of its own. It may be missing.
  [[nodiscard]] fs::path index_folder() const { return file_.parent_path() / "index"; }
  /// The file of a SessionIndex. `name` is that of its words, if it has any.
  [[nodiscard]] fs::path session_index(const std::string& name) const;
  /// Returns false if one is left.
  [[nodiscard]] bool remove_session_indexes() const;

  /// SQLite may keep a deleted row's bytes in a page. So the whole file is removed before a value is masked or
  /// forgotten, and `carry_over` then copies the rows that are still valid into a new file. What `index_folder` holds
  /// is removed too, and is built again when it is needed.
  [[nodiscard]] os::RemovedTables remove() const;
  void carry_over(const os::RemovedTables& removed, const std::vector<RecordState>& records) const;

  /// The rules' fingerprint that every record had when last checked, and that every writer has used since. May be
  /// empty.
  [[nodiscard]] std::string common_rules() const { return facts_.get({"rules"}).front(); }
  void set_common_rules(const std::string& fingerprint) const { facts_.put({{"rules", fingerprint}}); }

  /// For each session key, the state of the learned values that its records were last swept for. May be empty.
  [[nodiscard]] std::vector<std::string> sweep_states(const std::vector<std::string>& keys) const {
    return sweeps_.get(keys);
  }
  void set_sweep_states(const os::DerivedTable::Rows& rows) const { sweeps_.put(rows); }

private:
  fs::path file_;
  os::DerivedTable records_;
  os::DerivedTable facts_;
  os::DerivedTable sweeps_;
};

} // namespace annals::store
