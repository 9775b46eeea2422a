#include "store/catalog.hpp"

#include "hash/checksum.hpp"
#include "os/log.hpp"
#include "os/path_text.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/compile.h>

namespace annals::store {
namespace {

constexpr std::size_t checksum_digits = 16;
constexpr std::string_view session_index_name = "sessions";

/// Raise the last number when the same record would give other metadata: see `correct_harness`.
const std::string& records_table() {
  static const std::string name = fmt::format("records_{}_2", format_version);
  return name;
}

std::string as_hex(std::uint64_t number) {
  return fmt::format(FMT_COMPILE("{:016x}"), number);
}

/// A row begins with a checksum of its text and of `seed`, since SQLite has no checksums of its own.
std::string with_checksum(std::uint64_t seed, std::string_view text) {
  return as_hex(hash::checksum(text, seed)).append(text);
}

std::optional<std::string_view> checked_text(std::uint64_t seed, std::string_view row) {
  const std::string_view text = row.substr(std::min(row.size(), checksum_digits));
  return !text.empty() && row.starts_with(as_hex(hash::checksum(text, seed))) ? std::optional(text) : std::nullopt;
}

/// Ties a derived row to the record's content and modification time, so the row survives a chmod, a move or a backup.
/// After a write to the file the row is derived again, which finds any damage.
std::uint64_t content_seed(const RecordState& record) {
  return record.content ^ static_cast<std::uint64_t>(record.stamp.modified_ns);
}

std::string stored_row(const RecordState& record, const IndexRow& row) {
  return row.table == records_table()
             ? with_checksum(hash::checksum(record.stamp.text()), as_hex(record.content) + row.text)
             : with_checksum(content_seed(record), row.text);
}

} // namespace

Catalog::Catalog(const fs::path& store_folder)
    : file_(store_folder / "catalog.sqlite"), records_(file_, records_table()), facts_(file_, "facts"),
      sweeps_(file_, "sweeps") {}

Catalog::Snapshot::Snapshot(const Catalog& catalog) {
  catalog.records_.visit_all([&](std::string_view name, std::string_view row) { add(name, row); });
}

Catalog::Snapshot::Snapshot(const Catalog& catalog, const std::vector<std::string>& names) {
  catalog.records_.visit(names, [&](std::size_t index, std::string_view row) { add(names[index], row); });
}

void Catalog::Snapshot::add(std::string_view name, std::string_view row) {
  const auto copy_of = [this](std::string_view text) {
    auto* copy = static_cast<char*>(memory_.allocate(text.size(), 1));
    return std::string_view(copy, text.copy(copy, text.size()));
  };
  rows_.emplace(copy_of(name), copy_of(row));
}

std::optional<RecordInfo> Catalog::Snapshot::find(const std::string& name, RecordState& state) const {
  const auto found = rows_.find(name);
  const std::string_view row =
      found == rows_.end() ? "" : checked_text(hash::checksum(state.stamp.text()), found->second).value_or("");
  const std::string_view content = row.substr(0, checksum_digits);
  const bool has_content = std::from_chars(content.begin(), content.end(), state.content, 16).ec == std::errc();
  return has_content ? RecordInfo::from_json(row.substr(content.size())) : std::nullopt;
}

void Catalog::visit_names(const std::function<void(std::string_view)>& visit) const {
  records_.visit_all([&](std::string_view name, std::string_view) { visit(name); });
}

void Catalog::visit_rows(const std::string& table, const std::vector<RecordState>& records,
                         const os::DerivedTable::Visitor& visit) const {
  std::vector<std::string> names(records.size());
  std::ranges::transform(records, names.begin(), [](const RecordState& record) { return record.path.filename(); });
  os::DerivedTable(file_, table).visit(names, [&](std::size_t index, std::string_view row) {
    if (const std::optional<std::string_view> text = checked_text(content_seed(records[index]), row)) {
      visit(index, *text);
    }
  });
}

IndexRow Catalog::metadata_row(const RecordInfo& info) {
  return {records_table(), info.to_json()};
}

void Catalog::put(std::vector<RecordRows> records) const {
  std::erase_if(records,
                [](const RecordRows& each) { return os::FileStamp::at(each.record.path) != each.record.stamp; });
  put_unchanged(records);
}

void Catalog::put_unchanged(const std::vector<RecordRows>& records) const {
  // The rows keep their order, so that those of a session share pages.
  std::map<std::string_view, std::vector<std::pair<const RecordState*, const IndexRow*>>> tables;
  for (const auto& [record, rows] : records) {
    for (const IndexRow& row : rows) {
      tables[row.table].emplace_back(&record, &row);
    }
  }
  std::string value;
  for (const auto& table : tables) {
    os::DerivedTable(file_, std::string(table.first)).put(table.second.size(), [&](std::size_t index) {
      const auto [record, row] = table.second[index];
      value = stored_row(*record, *row);
      return std::pair(os::name_of(record->path.native()), std::string_view(value));
    });
  }
}

fs::path Catalog::session_index(const std::string& name) const {
  return index_folder() / fmt::format("{}{}{}", session_index_name, name.empty() ? "" : "-", name);
}

bool Catalog::remove_session_indexes() const {
  try {
    std::error_code ignored;
    const bool exists = fs::is_directory(index_folder(), ignored);
    for (const std::string& name : exists ? os::names_in(index_folder()) : std::vector<std::string>()) {
      if (name.starts_with(session_index_name)) {
        os::remove_file(index_folder() / name);
      }
    }
    return true;
  } catch (const Error& error) {
    os::log_failure("removing a session index", error);
    return false;
  }
}

os::RemovedTables Catalog::remove() const {
  std::vector<std::string> names;
  if (std::error_code ignored; fs::is_directory(index_folder(), ignored)) {
    // A read-only index must not keep what the records lose, nor stop them from losing it.
    fs::permissions(index_folder(), fs::perms::owner_all, fs::perm_options::add, ignored);
    names = os::names_in(index_folder());
  }
  for (const std::string& name : names) {
    os::remove_file(index_folder() / name);
  }
  if (!names.empty()) {
    os::sync_directory(index_folder());
  }
  return os::RemovedTables(file_);
}

void Catalog::carry_over(const os::RemovedTables& removed, const std::vector<RecordState>& records) const {
  std::map<std::string, std::uint64_t, std::less<>> seeds;
  for (const RecordState& record : records) {
    seeds.emplace(record.path.filename(), content_seed(record));
  }
  removed.copy_to(file_, [&](std::string_view name, std::string_view row) {
    const auto seed = seeds.find(name);
    return seed != seeds.end() && checked_text(seed->second, row);
  });
}

} // namespace annals::store
