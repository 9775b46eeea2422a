#include "io/derived_table.hpp"

#include "io/handle.hpp"
#include "io/interruption.hpp"

#include <sqlite3.h>

#include <tuple>

#include <sys/stat.h>

namespace annals::io {
namespace {

using Database = Handle<sqlite3, sqlite3_close>;
using Statement = Handle<sqlite3_stmt, sqlite3_finalize>;

constexpr int writer_patience_ms = 2000;

Database open(const fs::path& file, int flags) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(file.c_str(), &database, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  return Database(database);
}

Statement prepare(const Database& database, const std::string& sql) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database.get(), sql.c_str(), -1, &statement, nullptr);
  return Statement(statement);
}

int execute(const Database& database, const std::string& sql) {
  return sqlite3_exec(database.get(), sql.c_str(), nullptr, nullptr, nullptr);
}

void bind(const Statement& statement, int index, const std::string& bytes) {
  sqlite3_bind_blob64(statement.get(), index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

std::string column(const Statement& statement, int index) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), index));
  return bytes != nullptr ? std::string(bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement.get(), index)))
                          : "";
}

} // namespace

std::vector<std::string> DerivedTable::get(const std::vector<std::string>& keys) const {
  std::vector<std::string> values(keys.size());
  if (std::error_code ignored; keys.empty() || !fs::is_regular_file(file_, ignored)) {
    return values;
  }
  const Database database = open(file_, SQLITE_OPEN_READONLY);
  execute(database, "BEGIN");
  const Statement select = prepare(database, "SELECT value FROM " + name_ + " WHERE key = ?");
  for (std::size_t i = 0; select && i < keys.size(); ++i) {
    bind(select, 1, keys[i]);
    if (sqlite3_step(select.get()) == SQLITE_ROW) {
      values[i] = column(select, 0);
    }
    sqlite3_reset(select.get());
  }
  return values;
}

std::map<std::string, std::string> DerivedTable::all() const {
  std::map<std::string, std::string> rows;
  if (std::error_code ignored; !fs::is_regular_file(file_, ignored)) {
    return rows;
  }
  const Database database = open(file_, SQLITE_OPEN_READONLY);
  const Statement select = prepare(database, "SELECT key, value FROM " + name_);
  while (select && sqlite3_step(select.get()) == SQLITE_ROW) {
    rows.emplace(column(select, 0), column(select, 1));
  }
  return rows;
}

void DerivedTable::remove(const fs::path& file) {
  const bool had_journal = remove_file(file.native() + "-journal");
  if (remove_file(file) || had_journal) {
    sync_directory(file.parent_path());
  }
}

int DerivedTable::try_put(const Rows& rows) const {
  const Uninterrupted while_there_is_a_journal;
  // SQLite would create the file readable by all. Its journal takes the mode of the database.
  ::mknod(file_.c_str(), S_IFREG | 0600, 0);
  const Database database = open(file_, SQLITE_OPEN_READWRITE);
  sqlite3_busy_timeout(database.get(), writer_patience_ms);
  const int status = execute(database, "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; BEGIN IMMEDIATE;"
                                       "CREATE TABLE IF NOT EXISTS " +
                                           name_ + " (key BLOB PRIMARY KEY, value BLOB NOT NULL)");
  if (status != SQLITE_OK) {
    return status;
  }
  const Statement insert = prepare(database, "INSERT OR REPLACE INTO " + name_ + " (key, value) VALUES (?, ?)");
  if (!insert) {
    return SQLITE_CORRUPT;
  }
  for (const auto& [key, value] : rows) {
    bind(insert, 1, key);
    bind(insert, 2, value);
    if (const int stepped = sqlite3_step(insert.get()); stepped != SQLITE_DONE) {
      return stepped;
    }
    sqlite3_reset(insert.get());
  }
  return execute(database, "COMMIT");
}

void DerivedTable::put(const Rows& rows) const {
  const int status = rows.empty() ? SQLITE_OK : try_put(rows);
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) {
    std::error_code ignored;
    fs::remove(file_, ignored);
    std::ignore = try_put(rows);
  }
}

} // namespace annals::io
