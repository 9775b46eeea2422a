#pragma once

#include "os/database.hpp"
#include "os/file.hpp"

#include <set>
#include <utility>
#include <vector>

namespace annals::os {

/// A key-value table in an SQLite file, for data that can be derived again. Only `remove` throws: a file that is
/// missing, busy or damaged reads as empty, and a writer replaces a damaged one. For one thread at a time.
class DerivedTable {
public:
  using Rows = std::vector<std::pair<std::string, std::string>>;

  /// `name` is an SQL identifier chosen by the program.
  DerivedTable(fs::path file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  /// Never waits, and creates nothing. Gives one value for each key, empty where there is none.
  [[nodiscard]] std::vector<std::string> get(const std::vector<std::string>& keys) const;

  /// As `get`, without copying the values. Calls `visitor` with the index of each key that has a value.
  using Visitor = std::function<void(std::size_t index, std::string_view value)>;
  void visit(const std::vector<std::string>& keys, const Visitor& visitor) const;

  /// As `visit`, for every row.
  void visit_all(const std::function<void(std::string_view key, std::string_view value)>& visitor) const;

  /// Removes `file` and its journal durably, with every table in them.
  static void remove(const fs::path& file);

  /// Deletes the rows with these keys from every table in `file`. A failure is only logged.
  static void erase(const fs::path& file, const std::set<std::string>& keys);

  /// Writes all rows in one transaction. A failure is only logged.
  void put(const Rows& rows) const;
  /// As `put`, for rows that are made one at a time. A key and value need last only until the next call.
  using MakeRow = std::function<std::pair<std::string_view, std::string_view>(std::size_t index)>;
  void put(std::size_t count, const MakeRow& make_row) const;

private:
  [[nodiscard]] int try_put(std::size_t count, const MakeRow& make_row) const;

  fs::path file_;
  std::string name_;
};

/// A file of derived tables that has been removed, and can still be read through this object.
class RemovedTables {
public:
  /// Opens `file`, and then removes it as DerivedTable::remove does.
  explicit RemovedTables(const fs::path& file);
  /// Copies each row that passes `keeps(key, value)` into the table of the same name in `file`.
  void copy_to(const fs::path& file, const std::function<bool(std::string_view, std::string_view)>& keeps) const;

private:
  Database database_;
  std::vector<std::string> tables_;
};

} // namespace annals::os
