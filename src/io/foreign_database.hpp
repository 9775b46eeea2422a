#pragma once

#include "io/database.hpp"

namespace annals::io {

/// Another program's SQLite file, read as one snapshot. Every failure throws Error("unreadable").
class ForeignDatabase {
public:
  /// `kind` is what it should be, for messages: "an event log".
  ForeignDatabase(const fs::path& file, std::string kind);

  [[nodiscard]] Statement prepare(const std::string& sql) const;
  /// Whether `statement` has another row.
  bool next(Statement& statement) const;

private:
  fs::path file_;
  std::string kind_;
  Database database_;
};

} // namespace annals::io
