#include "store/folders.hpp"

#include "hash/checksum.hpp"
#include "os/log.hpp"
#include "os/stamps.hpp"
#include "os/workers.hpp"

#include <annals/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

namespace annals::store {
namespace {

/// Less work than this is not worth a thread, or a connection to the catalog, of its own.
constexpr std::size_t folders_per_job = 32;
constexpr std::size_t records_per_job = 128;

struct ListedFolder {
  std::string key;
  std::vector<std::string> names; ///< Of its records.
  std::string error;
};

using ListedFolders = std::span<const ListedFolder>;

ListedFolder list_folder(const Store& store, const std::string& key) {
  ListedFolder folder{key};
  try {
    folder.names = os::names_in(store.records_folder() / key);
    std::erase_if(folder.names, std::not_fn(has_record_suffix));
  } catch (const Error& error) {
    folder.error = error.what();
  }
  return folder;
}

std::vector<ListedFolder> list_folders(const Store& store, const std::vector<std::string>& keys, unsigned workers) {
  std::vector<ListedFolder> listed(keys.size());
  os::run_in_parallel(keys.size(), keys.size() < folders_per_job ? 1 : os::worker_count(workers),
                      [&](std::size_t index, unsigned) { listed[index] = list_folder(store, keys[index]); });
  return listed;
}

/// Cuts `folders` into runs of at least `size` records, but for the last.
std::vector<ListedFolders> runs_of(ListedFolders folders, std::size_t size) {
  std::vector<ListedFolders> runs;
  while (!folders.empty()) {
    std::size_t count = 0;
    for (std::size_t records = 0; count < folders.size() && records < size; ++count) {
      records += folders[count].names.size();
    }
    runs.push_back(folders.first(count));
    folders = folders.subspan(count);
  }
  return runs;
}

std::uint64_t digest_of_files(const std::vector<std::string>& names, const std::vector<os::FileStamp>& stamps) {
  std::uint64_t digest = 0;
  for (std::size_t index = 0; index < names.size(); ++index) {
    digest += hash::checksum(names[index], digest_of(stamps[index]));
  }
  return digest;
}

/// Takes the records' metadata from `rows` where possible.
SessionFolder read_folder(const Store& store, const ListedFolder& listed, const Catalog::Snapshot* rows) {
  const fs::path path = store.records_folder() / listed.key;
  const std::vector<os::FileStamp> stamps = os::stamps_in(path, listed.names);
  SessionFolder folder{.key = listed.key, .digest = digest_of_files(listed.names, stamps)};
  Contents& contents = folder.contents;
  if (!listed.error.empty()) {
    contents.damage.emplace(path, listed.error);
  }
  contents.records.reserve(stamps.size());
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    RecordState state{path / listed.names[index], stamps[index]};
    try {
      std::optional<RecordInfo> info = rows != nullptr ? rows->find(listed.names[index], state) : std::nullopt;
      if (!info) {
        const Record record = Record::open(state.path);
        info = record.info();
        state.content = content_of(record.frames());
        folder.without_row.push_back(contents.records.size());
        contents.catalog_in_step = false;
      }
      contents.records.push_back({std::move(state.path), std::move(*info), state.stamp, state.content});
    } catch (const Error& error) {
      if (error.code() == "newer-format") {
        throw;
      }
      if (os::FileStamp::at(state.path) != os::FileStamp()) { // A file that is gone has just been forgotten.
        contents.damage.emplace(state.path, error.what());
      }
    }
  }
  return folder;
}

/// Without `all_rows`, looks up just the rows of these folders.
SessionFolders read_listed(const Store& store, ListedFolders listed, const Catalog::Snapshot* all_rows,
                           unsigned workers) {
  SessionFolders folders(listed.size());
  const std::vector<ListedFolders> jobs = runs_of(listed, records_per_job);
  os::run_in_parallel(jobs.size(), os::worker_count(workers), [&](std::size_t job, unsigned) {
    std::optional<Catalog::Snapshot> own_rows;
    if (all_rows == nullptr) {
      std::vector<std::string> names;
      for (const ListedFolder& folder : jobs[job]) {
        names.insert(names.end(), folder.names.begin(), folder.names.end());
      }
      std::ranges::sort(names); // Neighbours share the catalog's pages.
      own_rows.emplace(store.catalog(), names);
    }
    for (const ListedFolder& folder : jobs[job]) {
      folders[static_cast<std::size_t>(&folder - listed.data())] =
          read_folder(store, folder, own_rows ? &*own_rows : all_rows);
    }
  });
  return folders;
}

} // namespace

Contents contents_of(SessionFolders folders) {
  std::size_t records = 0;
  for (const SessionFolder& folder : folders) {
    records += folder.contents.records.size();
  }
  Contents contents;
  contents.records.reserve(records);
  for (SessionFolder& folder : folders) {
    contents.add(std::move(folder.contents));
  }
  return contents;
}

void visit_folders(const Store& store, const std::vector<std::string>& keys, unsigned workers,
                   const std::function<void(SessionFolders&)>& visit) {
  const std::vector<ListedFolder> listed = list_folders(store, keys, workers);
  for (const ListedFolders run : runs_of(listed, records_per_batch)) {
    SessionFolders batch = read_listed(store, run, nullptr, workers);
    visit(batch);
  }
}

SessionFolders read_folders(const Store& store, const std::vector<std::string>& keys, unsigned workers) {
  return read_listed(store, list_folders(store, keys, workers), nullptr, workers);
}

std::uint64_t digest_of_folder(const Store& store, const std::string& key) {
  const std::vector<std::string> names = list_folder(store, key).names;
  return digest_of_files(names, os::stamps_in(store.records_folder() / key, names));
}

std::vector<std::pair<std::string, os::FileStamp>> record_stamps(const Store& store, const std::string& key) {
  const std::vector<std::string> names = list_folder(store, key).names;
  std::vector<std::pair<std::string, os::FileStamp>> records;
  for (const os::FileStamp& stamp : os::stamps_in(store.records_folder() / key, names)) {
    records.emplace_back(id_in_name(names[records.size()]), stamp);
  }
  return records;
}

std::uint64_t digest_of(const os::FileStamp& stamp) {
  const auto bytes = std::bit_cast<std::array<char, sizeof stamp>>(stamp);
  return hash::checksum({bytes.data(), bytes.size()});
}

Contents Store::all(unsigned workers) const {
  const Catalog::Snapshot rows(catalog());
  Contents contents =
      contents_of(read_listed(*this, list_folders(*this, session_keys_in(records_folder()), workers), &rows, workers));
  contents.catalog_in_step = contents.catalog_in_step && rows.size() == contents.records.size();
  return contents;
}

Contents Store::with_key(const std::string& key) const {
  const ListedFolder listed = list_folder(*this, key);
  if (!listed.error.empty()) {
    throw Error("unreadable", listed.error);
  }
  return read_folder(*this, listed, nullptr).contents;
}

// A record that has no valid row may have been overwritten in place, which the session indexes cannot see. So they go
// before a row hides that.
void Store::mend_catalog() const {
  std::vector<std::uint64_t> names; // As checksums, to save memory.
  std::size_t mended = 0;
  visit_folders(*this, session_keys_in(records_folder()), 0, [&](const SessionFolders& folders) {
    std::vector<RecordRows> missing;
    for (const SessionFolder& folder : folders) {
      for (const StoredRecord& record : folder.contents.records) {
        names.push_back(hash::checksum(record.path.filename().native()));
      }
      for (const std::size_t index : folder.without_row) {
        const StoredRecord& record = folder.contents.records[index];
        missing.push_back({record.state(), {Catalog::metadata_row(record.info)}});
      }
    }
    if (!missing.empty() && catalog().remove_session_indexes()) {
      mended += missing.size();
      catalog().put(std::move(missing));
    }
  });
  std::ranges::sort(names);
  std::set<std::string> gone;
  catalog().visit_names([&](std::string_view name) {
    if (!std::ranges::binary_search(names, hash::checksum(name))) {
      gone.emplace(name);
    }
  });
  os::log_step("catalog rows to mend", mended + gone.size());
  if (!gone.empty() && catalog().remove_session_indexes()) {
    catalog().drop(gone);
  }
}

} // namespace annals::store
