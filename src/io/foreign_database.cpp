#include "io/foreign_database.hpp"

#include <annals/error.hpp>

#include <fmt/core.h>

namespace annals::io {
namespace {

constexpr int patience_ms = 5000;

fs::path regular_file(const fs::path& path) {
  File::open(path); // SQLite would wait on a pipe, and not say why it cannot open anything else.
  return path;
}

} // namespace

ForeignDatabase::ForeignDatabase(const fs::path& file, std::string kind)
    : file_(file), kind_(std::move(kind)), database_(regular_file(file), Database::Access::read, patience_ms) {
  database_.execute("BEGIN");
}

Statement ForeignDatabase::prepare(const std::string& sql) const {
  Statement statement = database_.prepare(sql);
  if (!statement) {
    throw Error("unreadable", fmt::format("{} cannot be read as {}: {}", file_.string(), kind_, database_.error()));
  }
  return statement;
}

bool ForeignDatabase::next(Statement& statement) const {
  if (statement.next() || statement.finished()) {
    return !statement.finished();
  }
  throw Error("unreadable", fmt::format("{}: {}", file_.string(), database_.error()));
}

} // namespace annals::io
