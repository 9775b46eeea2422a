#include "store/store.hpp"

#include "io/derived_table.hpp"
#include "io/text.hpp"

#include <annals/error.hpp>

#include <algorithm>

namespace annals::store {
namespace {

constexpr std::string_view transcript_suffix = ".jsonl.zst";
constexpr std::string_view attachment_suffix = ".file.zst";
constexpr std::string_view catalog_name = "catalog.sqlite";

std::string session_key(std::string_view session_id) {
  return io::to_hex(io::Sha256().update(session_id).digest()).substr(0, 32);
}

void add_record_paths(const fs::path& folder, std::vector<fs::path>& paths) {
  for (const std::string& name : io::names_in(folder)) {
    if (name.ends_with(transcript_suffix) || name.ends_with(attachment_suffix)) {
      paths.push_back(folder / name);
    }
  }
}

void read_into(Contents& contents, const fs::path& path) {
  try {
    contents.records.push_back({path, Record::open(path).info()});
  } catch (const Error& error) {
    if (error.code() == "newer-format") {
      throw;
    }
    contents.damage.emplace_back(error.what());
  }
}

/// A catalog row is this and the metadata. It counts only while the file still has the stamp.
std::string row_opening(const fs::path& path) {
  return io::FileStamp::at(path).text() + " ";
}

io::DerivedTable catalog_in(const fs::path& folder) {
  return {folder / catalog_name, "records_" + std::to_string(format_version)};
}

} // namespace

fs::path Store::path_of(const RecordInfo& info) const {
  return records_folder() / session_key(info.session_id) /
         std::string(info.id).append(info.is_transcript() ? transcript_suffix : attachment_suffix);
}

std::vector<fs::path> Store::record_paths() const {
  std::vector<fs::path> paths;
  for (const std::string& name : io::names_in(records_folder())) {
    if (std::ranges::all_of(name, io::is_hex)) {
      add_record_paths(records_folder() / name, paths);
    }
  }
  return paths;
}

Contents Store::all() const {
  const std::vector<fs::path> paths = record_paths();
  std::vector<std::string> keys;
  keys.reserve(paths.size());
  for (const fs::path& path : paths) {
    keys.push_back(path.filename());
  }
  const std::vector<std::string> rows = catalog_in(folder_).get(keys);
  Contents contents;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string opening = row_opening(paths[i]);
    const std::string_view row = rows[i];
    if (auto info = row.starts_with(opening) ? RecordInfo::from_json(row.substr(opening.size())) : std::nullopt) {
      contents.records.push_back({paths[i], std::move(*info)});
    } else {
      read_into(contents, paths[i]);
    }
  }
  return contents;
}

Contents Store::session(std::string_view session_id) const {
  std::vector<fs::path> paths;
  add_record_paths(records_folder() / session_key(session_id), paths);
  Contents contents;
  for (const fs::path& path : paths) {
    read_into(contents, path);
  }
  return contents;
}

bool Store::has_forgotten(std::string_view session_id) const {
  return fs::exists(folder_ / "forgotten" / session_key(session_id));
}

void Store::update_catalog(std::vector<fs::path> paths) const {
  if (!fs::exists(folder_ / catalog_name)) {
    paths = record_paths();
  }
  io::DerivedTable::Rows rows;
  for (const fs::path& path : paths) {
    Contents one;
    read_into(one, path);
    for (const StoredRecord& record : one.records) {
      rows.emplace_back(path.filename(), row_opening(path) + record.info.to_json());
    }
  }
  catalog_in(folder_).put(rows);
}

} // namespace annals::store
