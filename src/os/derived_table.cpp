#include "os/derived_table.hpp"

#include "os/interruption.hpp"
#include "os/log.hpp"

#include <sqlite3.h>

#include <tuple>

#include <fcntl.h>
#include <unistd.h>

namespace annals::os {
namespace {

/// A hook may be the writer, and has little time.
constexpr int write_timeout_ms = 400;

/// Lists only tables whose names annals could have chosen, since the names go into SQL unquoted.
std::vector<std::string> tables_in(const Database& database) {
  std::vector<std::string> names;
  for (Statement row =
           database.prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '*[^a-z0-9_]*'");
       row && row.next();) {
    names.emplace_back(row.text(0));
  }
  return names;
}

} // namespace

std::vector<std::string> DerivedTable::get(const std::vector<std::string>& keys) const {
  std::vector<std::string> values(keys.size());
  visit(keys, [&](std::size_t index, std::string_view value) { values[index] = value; });
  return values;
}

void DerivedTable::visit(const std::vector<std::string>& keys, const Visitor& visitor) const {
  if (std::error_code ignored; keys.empty() || !fs::is_regular_file(file_, ignored)) {
    return;
  }
  Database database(file_, Database::Access::read);
  // The cache is small: few pages are read twice, and fresh memory costs more than reading those again.
  database.execute("PRAGMA cache_size = 32; BEGIN");
  Statement select = database.prepare("SELECT value FROM " + name_ + " WHERE key = ?");
  for (std::size_t i = 0; select && i < keys.size(); ++i) {
    select.start({keys[i]}, true);
    if (select.next()) {
      visitor(i, select.text(0));
    }
  }
}

void DerivedTable::visit_all(const std::function<void(std::string_view, std::string_view)>& visitor) const {
  if (std::error_code ignored; !fs::is_regular_file(file_, ignored)) {
    return;
  }
  const Database database(file_, Database::Access::read);
  for (Statement select = database.prepare("SELECT key, value FROM " + name_); select && select.next();) {
    visitor(select.text(0), select.text(1));
  }
}

void DerivedTable::remove(const fs::path& file) {
  const bool had_journal = remove_file(file.native() + "-journal");
  if (remove_file(file) || had_journal) {
    sync_directory(file.parent_path());
  }
}

int DerivedTable::try_put(std::size_t count, const MakeRow& make_row) const {
  const Uninterrupted while_there_is_a_journal;
  // SQLite would create the file readable by all. Its journal takes the mode of the database.
  if (const int created = ::open(file_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); created >= 0) {
    ::close(created);
  }
  Database database(file_, Database::Access::write, write_timeout_ms);
  const int status = database.execute("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;"
                                      "CREATE TABLE IF NOT EXISTS " +
                                      name_ + " (key BLOB PRIMARY KEY, value BLOB NOT NULL)");
  if (status != SQLITE_OK) {
    return status;
  }
  Statement insert = database.prepare("INSERT OR REPLACE INTO " + name_ + " (key, value) VALUES (?, ?)");
  if (!insert) {
    return SQLITE_CORRUPT;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const auto [key, value] = make_row(index);
    insert.start({key, value}, true);
    if (!insert.next() && !insert.finished()) {
      return insert.status();
    }
  }
  return database.execute("COMMIT");
}

void DerivedTable::put(const Rows& rows) const {
  put(rows.size(), [&](std::size_t index) -> std::pair<std::string_view, std::string_view> { return rows[index]; });
}

void DerivedTable::put(std::size_t count, const MakeRow& make_row) const {
  const int status = count == 0 ? SQLITE_OK : try_put(count, make_row);
  if (status != SQLITE_OK) {
    log_failure("writing derived rows", status);
  }
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    std::error_code ignored;
    fs::remove(file_, ignored);
    std::ignore = try_put(count, make_row);
  }
}

void DerivedTable::erase(const fs::path& file, const std::set<std::string>& keys) {
  if (keys.empty()) {
    return;
  }
  const Uninterrupted while_there_is_a_journal;
  Database database(file, Database::Access::write, write_timeout_ms);
  const int begun = database.execute("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE");
  for (const std::string& table : begun == SQLITE_OK ? tables_in(database) : std::vector<std::string>()) {
    Statement row = database.prepare("DELETE FROM " + table + " WHERE key = ?");
    for (auto key = keys.begin(); row && key != keys.end(); ++key) {
      row.start({*key}, true);
      row.next();
    }
  }
  if (const int status = database.execute("COMMIT"); status != SQLITE_OK) {
    log_failure("deleting derived rows", status);
  }
}

RemovedTables::RemovedTables(const fs::path& file) : database_(file, Database::Access::read) {
  // The transaction stays open, so that SQLite never mistakes the journal of a new file at this path for its own.
  database_.execute("BEGIN");
  tables_ = tables_in(database_);
  DerivedTable::remove(file);
}

void RemovedTables::copy_to(const fs::path& file,
                            const std::function<bool(std::string_view, std::string_view)>& keeps) const {
  constexpr std::size_t rows_per_write = 2048;
  for (const std::string& table : tables_) {
    DerivedTable::Rows rows;
    for (Statement row = database_.prepare("SELECT key, value FROM " + table); row && row.next();) {
      if (keeps(row.text(0), row.text(1))) {
        rows.emplace_back(row.text(0), row.text(1));
      }
      if (rows.size() == rows_per_write) {
        DerivedTable(file, table).put(std::exchange(rows, {}));
      }
    }
    DerivedTable(file, table).put(rows);
  }
}

} // namespace annals::os
