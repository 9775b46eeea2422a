#include "store/store.hpp"

#include "hash/digest.hpp"
#include "os/log.hpp"
#include "os/path_text.hpp"
#include "text/text.hpp"

#include <annals/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace annals::store {
namespace {

constexpr std::string_view transcript_suffix = ".jsonl.zst";
constexpr std::string_view attachment_suffix = ".file.zst";
constexpr std::size_t key_digits = 32;
constexpr std::size_t max_line_file_bytes = 4096;

} // namespace

std::vector<std::string> Contents::damage_messages() const {
  return {std::views::values(damage).begin(), std::views::values(damage).end()};
}

void Contents::add(Contents other) {
  std::ranges::move(other.records, std::back_inserter(records));
  damage.merge(other.damage);
  catalog_in_step = catalog_in_step && other.catalog_in_step;
}

std::string session_key(std::string_view session_id) {
  return hash::Sha256().update(session_id).hex(key_digits);
}

bool is_session_key(std::string_view name) {
  return name.size() == key_digits && std::ranges::all_of(name, text::is_hex);
}

std::vector<std::string> session_keys_in(const fs::path& records_folder) {
  std::vector<std::string> keys = os::names_in(records_folder);
  std::erase_if(keys, std::not_fn(is_session_key));
  return keys;
}

bool has_record_suffix(std::string_view name) {
  // In an archive or on a foreign disk, macOS keeps the attributes of NAME in a file "._NAME".
  return !name.starts_with("._") && (name.ends_with(transcript_suffix) || name.ends_with(attachment_suffix));
}

bool is_record_path(const fs::path& path) {
  return has_record_suffix(path.native()) && is_session_key(path.parent_path().filename().native()) &&
         path.parent_path().parent_path().filename() == "records";
}

std::string id_in_name(const fs::path& record) {
  return std::string(os::without_extension(os::without_extension(os::name_of(record.native()))));
}

fs::path forgotten_marker(const fs::path& store_folder, std::string_view session_id) {
  return store_folder / "forgotten" / session_key(session_id);
}

fs::path name_file(const fs::path& store_folder) {
  return store_folder / "name";
}

std::string repository_name(const fs::path& store_folder) {
  try {
    return std::string(text::trimmed(os::read_small_file(name_file(store_folder), max_line_file_bytes).value_or("")));
  } catch (const Error& error) {
    os::log_failure("reading a store's name", error);
    return "";
  }
}

Store::Store(fs::path folder) : folder_(std::move(folder)), records_folder_(folder_ / "records") {
  const std::string stated = os::read_small_file(folder_ / "format", max_line_file_bytes).value_or("");
  refuse_newer_format(folder_, text::whole_number(text::trimmed(stated)).value_or(format_version));
}

fs::path Store::path_of(const RecordInfo& info) const {
  return fmt::format("{}/{}/{}{}", records_folder_.native(), session_key(info.session_id), info.id,
                     info.is_transcript() ? transcript_suffix : attachment_suffix);
}

Contents Store::all_and_mend(unsigned workers) const {
  Contents contents = all(workers);
  if (!contents.catalog_in_step) {
    unless_busy([&] { mend_catalog(); });
  }
  return contents;
}

void Store::unless_busy(const std::function<void()>& write_catalog) const {
  try {
    if (const os::File lock = os::File::open_directory(folder_); lock.try_lock()) {
      write_catalog();
    }
  } catch (const Error& error) { // A store that cannot be written is read without a catalog.
    os::log_failure("mending the catalog", error);
  }
}

bool Store::has_forgotten(std::string_view session_id) const {
  return fs::exists(forgotten_marker(folder_, session_id));
}

RecordSummary summary_of(StoredRecord record) {
  RecordInfo& info = record.info;
  return {.record_id = std::move(info.id),
          .kind = info.kind,
          .harness = info.harness,
          .session_id = std::move(info.session_id),
          .agent_id = std::move(info.agent_id),
          .parent_agent_id = info.labels["parent_agent_id"],
          .agent_type = info.labels["agent_type"],
          .workflow_id = info.labels["workflow_id"],
          .title = info.labels["title"],
          .started_at = info.started_at,
          .ended_at = info.ended_at,
          .lines = info.lines,
          .bytes = info.bytes,
          .damaged_lines = info.damaged_lines,
          .source_digest = std::move(info.source_digest),
          .source_path = info.labels["source_path"],
          .via = info.via,
          .adopted_project = info.labels["adopted_project"],
          .rule_fingerprints = {info.rules.begin(), info.rules.end()},
          .path = std::move(record.path)};
}

} // namespace annals::store
