#include "store/catalog.hpp"

#include "io/digest.hpp"

namespace annals::store {
namespace {

constexpr std::size_t seal_digits = 16;

/// A row is this and the metadata. SQLite has no checksums of its own.
std::string seal_of(const fs::path& record, std::string_view json) {
  return io::Sha256().part(io::FileStamp::at(record).text()).update(json).hex(seal_digits);
}

} // namespace

Catalog::Catalog(const fs::path& store_folder)
    : file_(store_folder / "catalog.sqlite"), records_(file_, "records_" + std::to_string(format_version)),
      facts_(file_, "facts") {}

std::optional<RecordInfo> Catalog::Snapshot::find(const fs::path& record) const {
  const auto row = rows_.find(record.filename());
  if (row == rows_.end() || row->second.size() <= seal_digits) {
    return std::nullopt;
  }
  const std::string_view json = std::string_view(row->second).substr(seal_digits);
  return row->second.starts_with(seal_of(record, json)) ? RecordInfo::from_json(json) : std::nullopt;
}

std::pair<std::string, std::string> Catalog::row_for(const fs::path& record, const RecordInfo& info) {
  const std::string json = info.to_json();
  return {record.filename(), seal_of(record, json) + json};
}

} // namespace annals::store
